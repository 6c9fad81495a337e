"""Work on the named crawls until they have ended; with no name, on every crawl."""

import argparse
import contextlib
import os
import signal

from crawler.commands._crawl_options import add_workers_option
from crawler.logs import FORMAT_VARIABLE, log_to_stderr


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", metavar="NAME")
    parser.add_argument("--wait", action="store_true", help="stay and wait for more, as it does with no name")
    add_workers_option(parser)
    parser.add_argument("--log-format", choices=["text", "json"], help=f"default: ${FORMAT_VARIABLE}, or text")
    parser.add_argument("--metrics-port", type=int, metavar="PORT", help="offer /metrics, /healthz and /readyz")
    parser.add_argument("--metrics-host", default="127.0.0.1", metavar="ADDRESS", help="default: 127.0.0.1")


def run(arguments: argparse.Namespace) -> int:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if arguments.log_format:
        os.environ[FORMAT_VARIABLE] = arguments.log_format
        log_to_stderr()
    with contextlib.suppress(KeyboardInterrupt):  # leaving is part of a worker's job
        _work(arguments)
    return 0


def _work(arguments: argparse.Namespace) -> None:
    from crawler.commands._running import work
    from crawler.crawl import Crawl
    from crawler.servers.connections import connected, outlasting

    names = list(dict.fromkeys(arguments.names))
    stays = arguments.wait or not names  # so it may also start before its servers
    with connected(must_answer=not stays) as servers, contextlib.ExitStack() as stack:
        if arguments.metrics_port is not None:
            from crawler.metrics import WorkerMetrics, serving_metrics

            metrics = WorkerMetrics(servers, names)
            stack.enter_context(serving_metrics(metrics, arguments.metrics_host, arguments.metrics_port))
        crawls = [outlasting(Crawl.load, servers, name) if stays else Crawl.load(servers, name) for name in names]
        work(servers, crawls, arguments.workers, wait=arguments.wait)
