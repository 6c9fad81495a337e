"""Fetched pages as WARC response records."""

import gzip
from collections.abc import Iterable
from io import BytesIO
from typing import BinaryIO

from warcio import StatusAndHeaders, WARCWriter

from crawler.export.originals import Original


def write_warc(originals: Iterable[Original], file: BinaryIO) -> None:
    buffer = BytesIO()
    writer = WARCWriter(buffer, gzip=False, warc_version="1.1")

    def write(record: object) -> None:
        writer.write_record(record)
        file.write(gzip.compress(buffer.getvalue(), 4))  # warcio's own level, 9, takes far longer to gain little
        buffer.seek(0)
        buffer.truncate()

    write(writer.create_warcinfo_record("", {"software": "Topichound", "format": "WARC File Format 1.1"}))
    for page, blob in originals:
        # The stored body is already decoded, and its headers no longer say otherwise.
        headers = [*blob.headers, ("Content-Length", str(len(blob.body)))]
        response = writer.create_warc_record(
            page["url"],
            "response",
            payload=BytesIO(blob.body),
            length=len(blob.body),
            http_headers=StatusAndHeaders("200 OK", headers, protocol="HTTP/1.1"),
            warc_headers_dict={"WARC-Date": f"{page['fetched_at']:%Y-%m-%dT%H:%M:%SZ}"},
        )
        write(response)
