"""Sets what a refresh has found against what is stored: pages that are unchanged, changed or gone."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from pymongo import UpdateOne

from crawler.fetch.listings import Listing
from crawler.frontier.links import Link
from crawler.refresh import priorities
from crawler.refresh.conditions import marks_of
from crawler.refresh.rounds import REVISIT_FIELDS, revisit
from crawler.refresh.versions import keep_versions
from crawler.servers.connections import Document
from crawler.steps import steps
from crawler.store.changes import setting
from crawler.store.crawls import CrawlStore
from crawler.worker.outcomes import Outcome
from crawler.worker.reading import Reading

_LONGEST_REST, _LONGEST_HUB_REST = 32, 4  # rounds
_MOST_SKIPS = 3  # in a row: a sitemap's dates may be wrong
_GONE = {"HTTP 404", "HTTP 410"}
_URLS_PER_STEP = 2000


@dataclass(slots=True)
class Amendments:
    """What a batch changes besides the documents of its readings."""

    updates: list[UpdateOne] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)


class Revisits:
    def __init__(self, store: CrawlStore, round_number: int) -> None:
        self._store, self._round = store, round_number

    def amend(self, readings: Sequence[Reading], unchanged: Sequence[Outcome], now: datetime) -> Amendments:
        """Complete the readings' documents from the stored ones, and keep the versions that they will replace."""
        amendments = Amendments([self._unchanged(outcome, now) for outcome in unchanged])
        known = [reading.visit.url for reading in readings if reading.outcome.lease.stored]
        stored = {page["_id"]: page for page in self._store.pages.find({"_id": {"$in": known}})} if known else {}
        replaced = []
        for reading in readings:
            old, new = stored.get(reading.visit.url), reading.document
            if reading.listing:
                amendments.links += self._dated(reading, reading.listing, old)
            if new["status"] == "fetched" and (old is None or old["status"] != "fetched"):
                new |= self._finding("new")
            if old is None:
                continue
            reading.new_links |= set(new.get("links", ())).difference(old.get("links", ()))
            if old["status"] != "fetched":
                new |= self._schedule(old, has_changed=new["status"] != old["status"] or bool(reading.listing))
            elif new["status"] != "fetched":
                amendments.updates.append(self._unanswered(old, new))
            elif self._carry_over(old, reading):
                replaced.append(old)
        keep_versions(self._store, replaced)
        return amendments

    def _carry_over(self, old: Document, reading: Reading) -> bool:
        """True if the text has changed."""
        new = reading.document
        is_edited = old["title"] != new["title"] or (
            old["length"] != new["length"] if old.get("pruned") else old["text"] != new["text"]
        )
        if is_edited or "version" in old:
            new["version"] = old.get("version", 1) + is_edited
        if is_edited:
            new |= self._finding("changed")
        else:
            new |= {name: old[name] for name in ("fetched_at", "finding", "finding_round") if name in old}
        if old.get("hub"):
            new["hub"] = True
        new |= self._schedule(old, has_changed=is_edited or bool(reading.new_links))
        return bool(is_edited)

    def _finding(self, finding: str) -> Document:
        return {"finding": finding, "finding_round": self._round}

    def _schedule(self, old: Document, *, has_changed: bool) -> Document:
        """A page that has changed is due in the next round, and one that has not rests twice as long as before."""
        rest = old.get("rest", 1)
        if has_changed or old["depth"] == 0:
            rest = 1
        elif old["round"] < self._round:  # not a replay
            rest = min(2 * rest, _LONGEST_HUB_REST if priorities.is_hub(old) else _LONGEST_REST)
        return {"rest": rest, "due": self._round + rest}

    def _unchanged(self, outcome: Outcome, now: datetime) -> UpdateOne:
        old = outcome.lease.stored
        assert old
        fields = {"checked_at": now, "round": self._round, "requests": outcome.requests}
        fields |= {"skips": 0 if outcome.was_requested else old.get("skips", 0) + 1}
        fields |= self._schedule(old, has_changed=False)
        if outcome.reply and outcome.reply.status == 200:
            fields |= marks_of(outcome.reply)
        is_back = setting(fields) | {"$unset": {"vanished_at": 1, "reason": 1, "moved_to": 1}}
        return UpdateOne({"_id": old["_id"]}, is_back if "vanished_at" in old else {"$set": fields})

    def _unanswered(self, old: Document, new: Document) -> UpdateOne:
        """The stored text stays. Only a definite answer marks the page as gone; after any other it is due again."""
        fields = {name: new[name] for name in ("checked_at", "round", "requests")}
        if new["reason"] in _GONE or new["status"] in {"redirected", "noindex"}:
            reason = f"moved {new['reason']}" if new["status"] == "redirected" else new["reason"]
            fields |= {"vanished_at": old.get("vanished_at", new["checked_at"]), "reason": reason}
            if "vanished_at" not in old:
                fields |= self._finding("vanished")
            if new["status"] == "redirected":
                fields |= {"moved_to": new["redirect"], "sets_cookie": new.get("sets_cookie", False)}
            fields |= self._schedule(old, has_changed="vanished_at" not in old)
        return UpdateOne({"_id": old["_id"]}, setting(fields))

    def _dated(self, reading: Reading, listing: Listing, old: Document | None) -> list[Link]:
        """Hurry the stored pages that a sitemap dates after their last visit, and spare those that it dates before."""
        changed = []
        for urls in steps(listing.pages, _URLS_PER_STEP):
            spared, stored = [], set()
            for page in self._store.pages.find(
                {"_id": {"$in": urls}}, [*REVISIT_FIELDS, "checked_at", "skips", "fetched_at"]
            ):
                stored.add(page["_id"])
                modified = listing.modified.get(page["_id"])
                if not modified or page["round"] == self._round or page["status"] != "fetched":
                    continue
                if modified >= (page["fetched_at"] if page.get("skips") else page["checked_at"]):
                    changed.append(revisit(page, priorities.DATED_AS_CHANGED))
                elif page.get("skips", 0) < _MOST_SKIPS and not priorities.is_hub(page) and "vanished_at" not in page:
                    spared.append(page["_id"])
            if spared:
                self._store.pages.update_many({"_id": {"$in": spared}}, {"$set": {"vouched": self._round}})
            for url in urls:
                modified = listing.modified.get(url)
                if url in stored:
                    reading.stored_links.add(url)
                elif listing.is_feed or not old or not modified or modified >= old["checked_at"]:
                    reading.new_links.add(url)
        return changed
