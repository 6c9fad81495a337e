"""Real pages served on loopback, with no link left that leads off this machine."""

import asyncio
import re
import socket
import threading
import time
import zlib
from html import escape, unescape
from pathlib import Path
from urllib.parse import unquote, urldefrag, urljoin, urlsplit

_ANCHOR = re.compile(r"""(<a\s[^>]*?)\bhref\s*=\s*("[^"]*"|'[^']*'|[^\s>]+)""", re.IGNORECASE)
_OUTSIDE = re.compile(r"""(?<=["'=])\s*(?:(?:https?|ftp):[/\\]*|//)(?!127\.0\.1\.)(?=[^/\\\s])""", re.IGNORECASE)
_REDIRECTING = re.compile(r"<base\s[^>]*>|<meta[^>]+refresh[^>]*>|<link[^>]+(?:canonical|alternate|&#)[^>]*>", re.I)

with socket.socket() as _probe:
    _probe.bind(("127.0.0.1", 0))
    PORT = _probe.getsockname()[1]


def host(number):
    return f"http://127.0.1.{number}:{PORT}"


ELSEWHERE = host(250)  # stands in for every outside site


def relink(markup, base, target, as_written=False):
    """Send each link to `target(url)`, or leave it as written. One without a target keeps only its text."""

    def replace(anchor):
        try:
            url = target(urldefrag(urljoin(base, unescape(anchor[2].strip("\"' ")))).url)
        except ValueError:
            url = None
        return anchor[0] if url and as_written else anchor[1] + (f'href="{url}"' if url else "")

    return _OUTSIDE.sub(ELSEWHERE + "/", _REDIRECTING.sub("", _ANCHOR.sub(replace, markup)))


def manual(folder, origin, opaque=False):
    """A folder of HTML as a site: markup by URL, and the URL of each file. Opaque URLs say nothing of their page."""
    files = {path.relative_to(folder).as_posix(): path for path in sorted(Path(folder).rglob("*.html"))}
    files = {name: path for name, path in files.items() if path.is_file()}
    urls = {name: f"{origin}/page?id={zlib.crc32(name.encode())}" if opaque else f"{origin}/{name}" for name in files}

    def target(url):
        name = unquote(url).removeprefix(origin + "/")
        return urls.get(name) or urls.get(name + "index.html") if url.startswith(origin) else ELSEWHERE

    pages = {}
    for name, path in files.items():
        pages[urls[name]] = relink(path.read_text(errors="replace"), f"{origin}/{name}", target, not opaque)
        if name.endswith("index.html") and not opaque:
            pages[urls[name].removesuffix("index.html")] = pages[urls[name]]
    return pages, urls


def linked_to_one_another(records, hosts=40):
    """Unrelated saved pages as a web of several hosts: markup by URL, and the entry points."""
    pages = {}
    for number in range(1, hosts + 1):
        mine = {f"{host(number)}/story/{record['id']}": record for record in records[number - 1 :: hosts]}
        urls = list(mine)
        titles = (f'<p><a href="{url}">{escape(record.get("title") or url)}</a>' for url, record in mine.items())
        pages[host(number) + "/"] = "".join(titles)
        for url, record in mine.items():
            pages[url] = relink(
                record["html"], url, lambda link, urls=urls: urls[zlib.crc32(link.encode()) % len(urls)]
            )
    return pages, [host(number) + "/" for number in range(1, hosts + 1)]


class Web:
    """Serves markup by URL inside a `with` block. `hits` has the time and the URL of each request."""

    def __init__(self, pages):
        self.bodies = {url: markup.encode(errors="xmlcharrefreplace") for url, markup in pages.items()}
        self.hits = []
        self._loop = asyncio.new_event_loop()

    def __enter__(self):
        addresses = sorted({urlsplit(url).hostname for url in [*self.bodies, ELSEWHERE]})
        self._server = self._loop.run_until_complete(asyncio.start_server(self._serve, addresses, PORT, backlog=1024))
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._loop.call_soon_threadsafe(self._server.close)
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()

    @property
    def requested(self):
        """The URLs of page requests, in order."""
        return [url for _, url in self.hits if not url.endswith(("/robots.txt", "/sitemap.xml"))]

    async def _serve(self, reader, writer):
        origin = "http://{}:{}".format(*writer.get_extra_info("sockname"))
        try:
            while True:
                url = origin + unquote((await reader.readuntil(b"\r\n\r\n")).split(b" ", 2)[1].decode("latin-1"))
                self.hits.append((time.monotonic(), url))
                body = self.bodies.get(url) or self.bodies.get(url.partition("?")[0]) or b""
                head = f"HTTP/1.1 {200 if body else 404} -\r\nContent-Type: text/html; charset=utf-8\r\n"
                writer.write(f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body)
                await writer.drain()
        except (asyncio.IncompleteReadError, ConnectionError):
            writer.close()
