"""Crawls whose pages are written straight into the store, for tests of what reads it."""

from datetime import UTC, datetime

import pytest

from crawler.operations.register import register
from crawler.scope import site_of
from crawler.servers.connections import connected
from crawler.store.blobs import Blob
from crawler.store.journal import Addition
from dedup.urls import origin_of, url_hash


@pytest.fixture
def connection(servers, monkeypatch):
    monkeypatch.setenv("TOPICHOUND_REDIS_URL", servers.redis_url)
    monkeypatch.setenv("TOPICHOUND_MONGO_URL", servers.mongo_url)
    with connected() as connection:
        yield connection


@pytest.fixture
def crawl(connection, name):
    return register(connection, name, {})


def address(path):
    return path if "://" in path else f"http://example.org/{path}"


def store(crawl, pages):
    """`pages` maps a URL, or a path on example.org, to a text or to fields. `body` is the original."""
    documents, originals = [], []
    for path, given in pages.items():
        url, fields = address(path), {"text": given} if isinstance(given, str) else dict(given)
        body = fields.pop("body", None) or f"<html><body><p>{fields.get('text', '')}</p></body></html>".encode()
        originals.append(Blob(url, body, [("Content-Type", "text/html; charset=utf-8")]))
        place = {"_id": url, "key": url_hash(url), "site": site_of(origin_of(url)), "parent": None, "depth": 0}
        content = {"status": "fetched", "type": "html", "title": "", "text": "", "lang": "en"}
        judgement = {"score": 0.5, "kept": True, "hidden": False, "duplicate_of": None, "topics": []}
        documents.append(place | content | judgement | {"fetched_at": datetime.now(UTC)} | fields)
    crawl.store.write(documents, originals, Addition(datetime.now(UTC)))


def paths(records):
    return [record["url"].removeprefix("http://example.org/") for record in records]
