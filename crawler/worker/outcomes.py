"""What an answer, or the lack of one, means for a link and for its host."""

from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from crawler import limits
from crawler.fetch.addresses import PrivateAddressError
from crawler.fetch.client import FetchError, Reply, UnwantedError
from crawler.fetch.robots import Rules
from crawler.frontier.leases import Release
from crawler.frontier.links import Kind, Lease
from crawler.refresh.conditions import is_unchanged
from extractor import Page, Unreadable

_LONGEST_RETRY_AFTER = 24 * 3600


@dataclass(slots=True, eq=False)
class Outcome:
    """The final result of a lease: a reply to read, or a status and its reason."""

    lease: Lease
    rules: Rules | None = None
    reply: Reply | None = None
    status: str = ""  # failed, refused, skipped or unchanged
    reason: str = ""
    was_requested: bool = True
    retry: bool = False  # worth another try when the crawl is run again
    page: Page | Unreadable | None = None  # a PDF is analysed before it joins a batch

    @property
    def requests(self) -> int:
        """The page requests that this lease and its link's earlier attempts have cost."""
        entry = self.lease.entry
        return entry.attempts + self.was_requested if entry.kind == Kind.PAGE else 0


def is_overloaded(reply: Reply) -> bool:
    return reply.status in {408, 429} or (reply.status >= 500 and reply.status != 501)


def retry_after(reply: Reply) -> float:
    """The seconds that the server asked us to stay away."""
    value = reply.headers.get("Retry-After", "").strip()
    try:
        seconds = float(value) if value[:1].isdigit() else _seconds_until(value, reply.headers.get("Date"))
    except (ValueError, OverflowError):
        return 0
    return min(max(seconds, 0), _LONGEST_RETRY_AFTER)


def of_reply(lease: Lease, rules: Rules | None, reply: Reply) -> tuple[Release, Outcome | None]:
    if is_overloaded(reply):
        return _of_transient_failure(lease, rules, f"HTTP {reply.status}", retry_after(reply))
    if lease.stored and is_unchanged(lease.stored, reply):
        return Release(lease), Outcome(lease, rules, reply, "unchanged")
    if 200 <= reply.status < 300 or reply.location:
        return Release(lease), Outcome(lease, rules, reply)
    return Release(lease), Outcome(lease, rules, status="failed", reason=f"HTTP {reply.status}")


def of_error(lease: Lease, rules: Rules | None, error: BaseException) -> tuple[Release, Outcome | None]:
    if isinstance(error, PrivateAddressError):
        return unasked(lease, "refused", str(error), retry=True)
    if isinstance(error, FetchError) and error.transient:
        return _of_transient_failure(lease, rules, str(error), 0)
    if isinstance(error, UnwantedError):
        return Release(lease), Outcome(lease, rules, status="skipped", reason=str(error))
    return Release(lease), Outcome(lease, rules, status="failed", reason=str(error) or repr(error), retry=True)


def unasked(lease: Lease, status: str, reason: str, *, retry: bool = False) -> tuple[Release, Outcome]:
    return Release(lease, "unasked"), Outcome(lease, status=status, reason=reason, was_requested=False, retry=retry)


def _of_transient_failure(
    lease: Lease, rules: Rules | None, reason: str, wait: float
) -> tuple[Release, Outcome | None]:
    if lease.entry.attempts + 1 < limits.ATTEMPTS:
        return Release(lease, "down", "retry", reason, wait), None
    outcome = Outcome(lease, rules, status="failed", reason=reason, retry=True)
    return Release(lease, "down", "hold", reason, wait), outcome


def _seconds_until(moment: str, server_time: str | None) -> float:
    now = parsedate_to_datetime(server_time) if server_time else datetime.now(UTC)  # the server's clock may be off
    return (parsedate_to_datetime(moment).replace(tzinfo=UTC) - now.replace(tzinfo=UTC)).total_seconds()
