"""Small webs for tests, served on loopback with a log of every request."""

import contextlib
import random
import socket
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import ClassVar


@dataclass
class Reply:
    body: bytes | str = b""
    status: int = 200
    headers: dict = field(default_factory=lambda: {"Content-Type": "text/html; charset=utf-8"})
    delay: float = 0


@dataclass
class Hit:
    path: str
    time: float
    headers: dict


def redirect(location, status=302, **headers):
    return Reply(status=status, headers={"Location": location, **headers})


def prose(seed, words=120):
    """Made-up text that is unlike the text of any other seed."""
    rng = random.Random(seed)
    return " ".join("".join(rng.choices("bcdfglmnprstaeiou", k=rng.randint(3, 9))) for _ in range(words)) + "."


def page(name, *links, text="", head=""):
    anchors = "".join(f'<li><a href="{link}">more</a></li>' for link in links)
    body = f"<h1>{name}</h1><p>{text or prose(name)}</p><ul>{anchors}</ul>"
    return f"<!doctype html><html><head><title>{name}</title>{head}</head><body>{body}</body></html>"


def fan(count):
    """A home page that links to `count` pages."""
    leaves = {f"/{n}": page(f"leaf {n}") for n in range(count)}
    return {"/": page("home", *leaves), **leaves}


class Site(ThreadingHTTPServer):
    """`routes` maps a path, with or without its query, to markup, a Reply, or a function from a Hit to either."""

    request_queue_size = 128
    _used: ClassVar[set] = set()

    def __init__(self, routes, address="127.0.0.1", tls=None):
        super().__init__((address, 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.routes, self.hits = routes, []
        self.url = f"{'https' if tls else 'http'}://{address}:{self.server_port}"
        threading.Thread(target=self.serve_forever, kwargs={"poll_interval": 0.02}, daemon=True).start()

    def server_bind(self):
        """Never on an earlier site's port: Redis remembers an origin's robots.txt and its failures."""
        super().server_bind()
        while self.server_address in self._used:
            self.socket.close()
            self.socket, self.server_address = socket.socket(), (self.server_address[0], 0)
            super().server_bind()
        self._used.add(self.server_address)

    @property
    def page_hits(self):
        return [hit for hit in self.hits if hit.path not in {"/robots.txt", "/sitemap.xml"}]

    @property
    def paths(self):
        return [hit.path for hit in self.page_hits]

    def close(self):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with contextlib.suppress(ConnectionError):
            super().handle()

    def do_GET(self):
        hit = Hit(self.path, time.monotonic(), {name.lower(): value for name, value in self.headers.items()})
        self.server.hits.append(hit)
        routes = self.server.routes
        reply = routes.get(self.path) or routes.get(self.path.partition("?")[0]) or routes.get("*") or Reply(status=404)
        reply = reply(hit) if callable(reply) else reply
        reply = reply if isinstance(reply, Reply) else Reply(reply)
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        time.sleep(reply.delay)
        self.send_response(reply.status)
        for name, value in {"Content-Length": len(body), **reply.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
