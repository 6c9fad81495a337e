"""Prometheus metrics and health probes of one `topichound worker` command. They are read when asked for."""

import contextlib
import socket
import threading
import time
from collections.abc import Iterator, Sequence
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import psutil
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from crawler.errors import TopichoundError
from crawler.frontier.frontier import Frontier
from crawler.servers.connections import SERVER_ERRORS, Servers
from crawler.store.crawls import CrawlStore, crawl_names

_CRAWL_GAUGES = {
    "requests": "Page requests charged to the budget of the crawl or of its refresh.",
    "queued": "Links queued in Redis.",
    "leased": "Links being fetched or stored.",
}


class WorkerMetrics(Collector):
    def __init__(self, servers: Servers, names: Sequence[str]) -> None:
        self._servers, self._names = servers, names
        self._started = time.time()

    def servers_answer(self) -> bool:
        try:
            return bool(self._servers.redis.ping() and self._servers.database.command("ping"))
        except SERVER_ERRORS:
            return False

    def collect(self) -> Iterator[Metric]:
        processes = psutil.Process().children()
        yield from _of_processes(processes)
        yield GaugeMetricFamily("topichound_start_time_seconds", "When this command started.", self._started)
        crawls: list[Metric] = []
        with contextlib.suppress(*SERVER_ERRORS, TopichoundError):
            crawls = list(self._of_crawls({process.pid for process in processes}))
        yield GaugeMetricFamily("topichound_servers_up", "1 if Redis and MongoDB answer.", bool(crawls))
        yield from crawls

    def _of_crawls(self, pids: set[int]) -> Iterator[Metric]:
        gauges = {
            field: GaugeMetricFamily(f"topichound_crawl_{field}", meaning, labels=["crawl"])
            for field, meaning in _CRAWL_GAUGES.items()
        }
        status = GaugeMetricFamily("topichound_crawl_status", "1 for the present status.", labels=["crawl", "status"])
        outcomes = CounterMetricFamily(
            "topichound_worker_outcomes", "Outcomes that a worker has stored.", labels=["crawl", "pid", "status"]
        )
        registered = crawl_names(self._servers.database)
        for name in self._names or registered:
            frontier = Frontier(self._servers.redis, name, CrawlStore(self._servers.database, name).journal)
            state = frontier.state()
            status.add_metric([name, "paused" if state.shortage else state.status], 1)
            for field, gauge in gauges.items():
                gauge.add_metric([name], getattr(state, field))
            for worker in frontier.workers().values():
                if worker["machine"] == socket.gethostname() and worker["pid"] in pids:
                    for outcome, count in worker["outcomes"].items():
                        outcomes.add_metric([name, str(worker["pid"]), outcome], count)
        yield from (*gauges.values(), status, outcomes)
        used = self._servers.redis.info("memory")["used_memory"]
        yield GaugeMetricFamily("topichound_redis_memory_bytes", "Memory that Redis uses.", used)


def _of_processes(processes: Sequence[psutil.Process]) -> Iterator[Metric]:
    memory = GaugeMetricFamily("topichound_worker_memory_bytes", "Resident memory of a worker.", labels=["pid"])
    cpu = CounterMetricFamily("topichound_worker_cpu_seconds", "CPU time of a worker.", labels=["pid"])
    for process in processes:
        with contextlib.suppress(psutil.Error):
            memory.add_metric([str(process.pid)], process.memory_info().rss)
            cpu.add_metric([str(process.pid)], sum(process.cpu_times()[:2]))
    yield from (memory, cpu)


@contextlib.contextmanager
def serving_metrics(metrics: WorkerMetrics, host: str, port: int) -> Iterator[None]:
    """Answer /metrics, /healthz (this command runs) and /readyz (both servers answer) within the `with` block."""

    class Handler(BaseHTTPRequestHandler):
        timeout = 10

        def do_GET(self) -> None:
            path = self.path.partition("?")[0]
            if path == "/metrics":
                self._answer(200, generate_latest(metrics), CONTENT_TYPE_LATEST)
            elif path == "/readyz" and not metrics.servers_answer():
                self._answer(503, b"Redis or MongoDB does not answer\n")
            elif path in {"/healthz", "/readyz"}:
                self._answer(200, b"ok\n")
            else:
                self._answer(404, b"try /metrics, /healthz or /readyz\n")

        def _answer(self, status: int, body: bytes, content_type: str = "text/plain") -> None:
            with contextlib.suppress(ConnectionError):  # a probe may have given up
                self.send_response(status)
                self.send_header("Content-Type", content_type)
                self.end_headers()
                self.wfile.write(body)

        def log_message(self, format: str, *args: object) -> None:
            """Probes would fill the log."""

    class Server(ThreadingHTTPServer):
        address_family = socket.AF_INET6 if ":" in host else socket.AF_INET

    try:
        server = Server((host, port), Handler)
    except (OSError, OverflowError) as error:
        raise TopichoundError(f"cannot offer metrics on {host} port {port}: {error}") from None
    with server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield
        finally:
            server.shutdown()
