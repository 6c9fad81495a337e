"""Running workers in the foreground: live progress, and a summary at the end."""

import contextlib
import logging
import signal
import sys
import time
from collections import deque
from collections.abc import Sequence

from crawler.crawl import Crawl
from crawler.errors import NotFoundError, TopichoundError
from crawler.logs import logs_are_json
from crawler.operations import status
from crawler.operations.launching import Process
from crawler.operations.workers import Workers
from crawler.servers.connections import SERVER_ERRORS, Servers, outlasting

logger = logging.getLogger(__name__)

_LIVE_SECONDS = 0.5
_LOG_SECONDS = 10.0
_NEXT_STEPS = {
    "budget": "To go on: topichound crawl {name} --max-pages {more}",
    "site budget": "To go on: topichound crawl {name} --max-pages-per-site 0",
    "hosts unavailable": "To try them again: topichound crawl {name}",
    "halted": "To go on, add entry points: topichound crawl {name} --seed URL",
}


class _Meter:
    """One crawl's progress as a line of text."""

    def __init__(self, crawl: Crawl) -> None:
        self._crawl = crawl
        self._recent = deque([(time.monotonic(), status.progress(crawl).fetched)], maxlen=10)

    def line(self) -> str:
        now, (then, fetched_then) = status.progress(self._crawl), self._recent[0]
        self._recent.append((time.monotonic(), now.fetched))
        speed = (now.fetched - fetched_then) / (time.monotonic() - then)
        aside = status.status_word(now.state)
        aside = "" if aside == "running" else f" ({aside})"
        return f"{self._crawl.name}{aside}: {_counts(now)}, {speed:.1f} pages/s, {now.queued:,} queued"


def work(
    servers: Servers, crawls: Sequence[Crawl], count: int, *, wait: bool = False, ready: list[Process] | None = None
) -> None:
    """Run workers until the crawls have ended. Ctrl-C and SIGTERM stop them cleanly."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    meters = [outlasting(_Meter, crawl) for crawl in crawls]
    show = _show_live if meters and sys.stderr.isatty() and not logs_are_json() else _log_progress
    with Workers(servers, [crawl.name for crawl in crawls], count, wait=wait, ready=ready) as workers:
        try:
            show(workers, meters)
        except KeyboardInterrupt:
            logger.info("Stopping once the pages under way are stored. The same command resumes.")
            raise


def crawl_to_the_end(servers: Servers, crawl: Crawl, count: int, ready: list[Process] | None = None) -> None:
    """Work on one crawl and print its summary. Raises TopichoundError if it has failed."""
    started = time.monotonic()
    work(servers, [crawl], count, ready=ready)
    outlasting(_summarise, crawl, time.monotonic() - started)


def _log_progress(workers: Workers, meters: Sequence[_Meter]) -> None:
    due = time.monotonic() + _LOG_SECONDS
    while not workers.wait(max(due - time.monotonic(), 0)):
        if time.monotonic() >= due:  # the wait also ends when one of several workers does
            with contextlib.suppress(*SERVER_ERRORS):  # the workers say so
                for meter in meters:
                    logger.info("%s", meter.line())
            due = time.monotonic() + _LOG_SECONDS


def _show_live(workers: Workers, meters: Sequence[_Meter]) -> None:
    from rich.console import Console
    from rich.live import Live
    from rich.text import Text

    with Live(console=Console(stderr=True), auto_refresh=False, transient=True) as live:
        counting = 0.0
        while not workers.wait(_LIVE_SECONDS + 10 * counting):  # counting a large crawl must not slow it
            started = time.monotonic()
            with contextlib.suppress(*SERVER_ERRORS):
                live.update(Text("\n".join(meter.line() for meter in meters)), refresh=True)
                counting = time.monotonic() - started


def _counts(now: status.Progress) -> str:
    return f"{now.fetched:,} fetched, {now.kept:,} kept, {now.duplicates:,} duplicates, harvest {now.harvest_rate:.0%}"


def _summarise(crawl: Crawl, seconds: float) -> None:
    now, name = status.progress(crawl), crawl.name
    if now.state.status in {"deleted", "missing"}:
        raise NotFoundError(f"'{name}' was deleted while it ran")
    if now.state.status != "ended":
        logger.info("'%s' is not finished: %s. The same command resumes.", name, _counts(now))
        return
    if failure := status.failure_of(crawl):
        raise TopichoundError(f"'{name}' failed: {failure}")
    logger.info("'%s' ended after %.0f s because %s.", name, seconds, status.ending_of(now.state))
    logger.info("  %s, %s queued", _counts(now), f"{now.queued:,}")
    if now.state.round:
        logger.info("  this refresh: %s", ", ".join(f"{n:,} {what}" for what, n in status.refreshed(crawl).items()))
    for reason, count in status.not_fetched(crawl, limit=4).items():
        logger.info("  %d not stored: %s", count, reason)
    for origin, reason in list(crawl.frontier.troubled_hosts().items())[:4]:
        logger.info("  %s does not answer: %s", origin, reason)
    for part, count in status.needing_javascript(crawl).items():
        subject = "page needs" if count == 1 else "pages need"
        logger.info("  %d %s JavaScript for the %s, and Topichound does not run it", count, subject, part)
    lower = "" if now.kept or not crawl.options.has_topic else " --min-score 0"
    logger.info("To see the pages: topichound query %s%s", name, lower)
    if next_step := _NEXT_STEPS.get(now.state.ending):
        logger.info(next_step.format(name=name, more=2 * crawl.options.max_pages))
