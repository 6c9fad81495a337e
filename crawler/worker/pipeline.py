"""What happens to a batch of outcomes: read, find duplicates, judge, label, store, ack."""

import logging
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from pymongo.errors import PyMongoError
from redis import RedisError

from classifier.pages.page_type import page_types
from crawler.crawl import Crawl
from crawler.duplicates import CrawlDuplicates, settle_groups
from crawler.errors import TopichoundError
from crawler.frontier.leases import Ack, Leaseholder
from crawler.refresh.revisits import Amendments, Revisits
from crawler.scope import Scope
from crawler.servers.connections import outlasting
from crawler.store.journal import Addition
from crawler.strategies import strategy_for
from crawler.strategies.base import Verdict
from crawler.worker.onward import Onward
from crawler.worker.outcomes import Outcome
from crawler.worker.reading import Reader, Reading
from extractor import Page

logger = logging.getLogger(__name__)

_NOT_THE_PAGES_FAULT = (PyMongoError, RedisError, TopichoundError)


class Pipeline:
    """Plain blocking code. Every step is safe to repeat, and waits out a server's outage.

    Threads take turns in it, and give up their turn only to wait for the servers.
    """

    def __init__(self, crawl: Crawl, scope: Scope, holder: Leaseholder, round_number: int) -> None:
        self._crawl, self._holder = crawl, holder
        self.strategy = strategy_for(crawl)
        self.is_steering = False  # between an ack and the strategy's response to it
        self._reader = Reader(scope, round_number)
        self._revisits = Revisits(crawl.store, round_number) if round_number else None
        self._onward = Onward(crawl, self.strategy, self._reader.targets)
        self._turn = threading.Lock()
        self._duplicates: dict[int, CrawlDuplicates] = {}  # by thread: each announces one batch at a time

    def process(self, outcomes: Sequence[Outcome]) -> None:
        with self._turn:
            try:
                if outcomes:
                    self._settle_apart_if_need_be(outcomes)
                outlasting(self.strategy.tend)
            finally:
                self.is_steering = False

    def try_to_end(self) -> None:
        if ticket := outlasting(self._holder.begin_ending):
            failure = ""
            try:
                with self._turn:
                    outlasting(self.strategy.finish)
            except TopichoundError as error:
                failure = str(error)
            outlasting(settle_groups, self._crawl.store.pages)
            outlasting(self._holder.end, ticket, failure)

    def close(self) -> None:
        for duplicates in list(self._duplicates.values()):
            outlasting(duplicates.close)

    @contextmanager
    def _out_of_turn(self) -> Iterator[None]:
        self._turn.release()
        try:
            yield
        finally:
            self._turn.acquire()

    def _settle_apart_if_need_be(self, outcomes: Sequence[Outcome]) -> None:
        try:
            self._settle(outcomes)
        except _NOT_THE_PAGES_FAULT:
            raise
        except Exception as error:  # one bad page never stops a crawl
            if len(outcomes) > 1:
                for outcome in outcomes:
                    self._settle_apart_if_need_be([outcome])
                return
            lease = outcomes[0].lease
            logger.warning("Could not process %s: %r", lease.url, error)
            self._settle([Outcome(lease, status="failed", reason=f"internal error: {error!a}"[:300], retry=True)])

    def _settle(self, outcomes: Sequence[Outcome]) -> None:
        now = self._crawl.frontier.now()
        unchanged = [outcome for outcome in outcomes if outcome.status == "unchanged"]
        readings = self._reader.read([outcome for outcome in outcomes if outcome.status != "unchanged"], now)
        verdicts = self._judge(readings) if readings else []
        amendments = outlasting(self._revisits.amend, readings, unchanged, now) if self._revisits else Amendments()
        links = outlasting(self._onward.links, readings, verdicts) + amendments.links
        acks = [*map(_ack, readings), *(Ack(outcome.lease, not outcome.was_requested) for outcome in unchanged)]
        with self._out_of_turn():
            outlasting(self._store, readings, Addition(now, links), amendments)
            self.is_steering = True
            requested = outlasting(self._holder.ack, acks, links)
        self._onward.note_requested(requested)
        self._onward.note_offered(links)
        self._holder.outcomes.update([r.document["status"] for r in readings] + ["unchanged"] * len(unchanged))

    def _judge(self, readings: Sequence[Reading]) -> list[Verdict]:
        stored = [(reading, page) for reading in readings if (page := reading.visit.page) and not reading.visit.noindex]
        with self._out_of_turn():
            outlasting(self._find_duplicates, stored)
        outlasting(self._label, stored)
        # A sitemap, or the lack of one, is no page: a run of them must not look like a harvest that has dried up.
        visits = [reading.visit for reading in readings if not reading.is_sitemap]
        given = iter(outlasting(self.strategy.judge, visits) if visits else ())
        verdicts = [Verdict() if reading.is_sitemap else next(given) for reading in readings]
        self._record(readings, verdicts)
        return verdicts

    def _find_duplicates(self, stored: Sequence[tuple[Reading, Page]]) -> None:
        frontier, thread = self._crawl.frontier, threading.get_ident()
        if thread not in self._duplicates:
            prefix = frontier.prefix + "duplicates:"
            self._duplicates[thread] = CrawlDuplicates(frontier.redis, prefix, self._crawl.store.pages)
        matches = self._duplicates[thread].find([(reading.visit.url, page) for reading, page in stored])
        for (reading, _), match in zip(stored, matches, strict=True):
            reading.document |= {"duplicate_of": match and match.original, "hidden": match is not None}
            if match:
                reading.document["duplicate_evidence"] = match.evidence
                reading.visit.duplicate_of, reading.is_mirror = match.original, match.exact

    def _label(self, stored: Sequence[tuple[Reading, Page]]) -> None:
        if stored and (model := self._crawl.model):
            rows = model.probabilities([page for _, page in stored])
            for (reading, _), row in zip(stored, rows.tolist(), strict=True):
                reading.visit.labels = dict(zip(model.labels, row, strict=True))
                reading.document |= {"label": model.labels[row.index(max(row))], "confidence": max(row)}

    def _record(self, readings: Sequence[Reading], verdicts: Sequence[Verdict]) -> None:
        pages = []
        for reading, verdict in zip(readings, verdicts, strict=True):
            if reading.visit.page and not reading.visit.noindex:
                judgement = {"score": float(verdict.score), "kept": bool(verdict.kept), "topics": verdict.topics}
                reading.document |= judgement | verdict.extra
                pages.append((reading.document, reading.visit.page))
        # Of every page, since one that is dropped now may be kept later.
        for (document, _), page_type in zip(
            pages, page_types([page for _, page in pages]) if pages else [], strict=True
        ):
            document["page_type"] = page_type

    def _store(self, readings: Sequence[Reading], links: Addition, amendments: Amendments) -> None:
        store = self._crawl.store
        originals = [reading.original for reading in readings if reading.original]
        store.write([reading.document for reading in readings], originals, links, amendments.updates)
        # Originals too: another worker may have stored a copy first.
        if urls := [reading.visit.url for reading in readings if reading.document["status"] == "fetched"]:
            settle_groups(store.pages, urls)


def _ack(reading: Reading) -> Ack:
    outcome = reading.outcome
    refund = not outcome.was_requested or bool(reading.listing and not reading.listing.is_feed)
    return Ack(outcome.lease, refund, "" if reading.is_new is None else "new" if reading.is_new else "barren")
