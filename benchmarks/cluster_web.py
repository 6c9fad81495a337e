"""A made-up web on many loopback addresses, with a log of every request."""

import asyncio
import random
import resource
import threading
import time
from collections import defaultdict
from itertools import pairwise
from pathlib import Path
from typing import Self, cast

import uvloop
from cluster_servers import free_port

_FAN = 6
_rng = random.Random(0)
WORDS = ["".join(_rng.choices("bcdfglmnprstaeiou", k=_rng.randint(3, 9))) for _ in range(20_000)]


class Web:
    """Each host is a tree of pages, so one lost link loses pages. Some links redirect, and some are dead."""

    def __init__(self, pages: int, hosts: int, paragraphs: int = 1, latency: float = 0) -> None:
        self.latency = latency
        self.port, self.per_host, self._paragraphs = free_port(), pages // hosts, paragraphs
        self.addresses = [f"127.77.{number // 250}.{number % 250 + 1}" for number in range(hosts)]
        self.times: defaultdict[str, list[float]] = defaultdict(list)
        self.page_times: list[float] = []
        self.served: set[tuple[str, int]] = set()
        self._loop = uvloop.new_event_loop()

    def __enter__(self) -> Self:
        resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
        listening = self._loop.create_server(lambda: _Connection(self), self.addresses, self.port)
        self._server = self._loop.run_until_complete(listening)
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._loop.call_soon_threadsafe(self._server.close)
        self._loop.call_soon_threadsafe(self._loop.stop)

    def seed_file(self, folder: Path) -> Path:
        path = folder / "seeds.txt"
        path.write_text("".join(f"http://{address}:{self.port}/page/0\n" for address in self.addresses))
        return path

    def forget(self) -> None:
        self.times, self.page_times, self.served = defaultdict(list), [], set()

    def least_gap(self) -> float:
        """Between two requests to one host."""
        return min(later - earlier for times in self.times.values() for earlier, later in pairwise(times))

    def answer(self, address: str, path: str) -> bytes:
        self.times[address].append(time.monotonic())
        kind, _, digits = path[1:].partition("/")
        if kind == "moved":
            return f"HTTP/1.1 301 Moved\r\nLocation: /page/{digits}\r\nContent-Length: 0\r\n\r\n".encode()
        if kind != "page":
            return b"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n"
        self.page_times.append(time.monotonic())
        self.served.add((address, int(digits)))
        body = self._page(address, int(digits)).encode()
        return b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: %d\r\n\r\n%b" % (len(body), body)

    def _page(self, address: str, number: int) -> str:
        rng = random.Random(f"{address}/{number}")
        children = range(_FAN * number + 1, min(_FAN * (number + 1) + 1, self.per_host))
        links = ["/page/0", *(f"/{'moved' if child % 40 == 9 else 'page'}/{child}" for child in children)]
        links += [f"/dead/{number}"] if number % 50 == 7 else []
        text = "".join(f"<p>{' '.join(rng.choices(WORDS, k=40))}.</p>" for _ in range(self._paragraphs))
        anchors = "".join(f'<li><a href="{link}">more</a>' for link in links)
        return f"<!doctype html><title>{' '.join(rng.choices(WORDS, k=4))}</title>{text}<ul>{anchors}</ul>"


class _Connection(asyncio.Protocol):
    def __init__(self, web: Web) -> None:
        self._web, self._received = web, b""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)

    def data_received(self, data: bytes) -> None:
        self._received += data
        if self._received.endswith(b"\r\n\r\n"):
            path, self._received = self._received.split(b" ")[1].decode(), b""
            answer = self._web.answer(self._transport.get_extra_info("sockname")[0], path)
            asyncio.get_running_loop().call_later(self._web.latency, self._send, answer)

    def _send(self, answer: bytes) -> None:
        if not self._transport.is_closing():
            self._transport.write(answer)
