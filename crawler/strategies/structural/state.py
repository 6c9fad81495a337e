"""What a structure-driven crawl has learned: one document in its collection `structure`."""

from dataclasses import dataclass

from classifier.templates.pattern import BadPattern, Pattern, read_pattern, write_pattern
from crawler.errors import TopichoundError
from crawler.store.crawls import CrawlStore
from crawler.strategies.structural.sights import FORMAT

_ID = "state"


@dataclass(frozen=True)
class State:
    is_mapping: bool
    pattern: Pattern | None = None
    """While mapping, the best one so far if a bound on the crawl cut the mapping short."""


def load_state(store: CrawlStore) -> State:
    document = store.collection("structure").find_one(_ID)
    if document is None:
        return State(is_mapping=True)
    if document["format"] > FORMAT:
        raise TopichoundError(f"a newer Topichound wrote the pattern of '{store.name}'; upgrade to use it")
    try:
        return State(document["is_mapping"], document["pattern"] and read_pattern(document["pattern"]))
    except BadPattern as error:
        raise TopichoundError(f"the stored pattern of '{store.name}': {error}") from None


def save_state(store: CrawlStore, state: State) -> None:
    # As JSON, because traits and step names may hold characters that field names may not.
    pattern = state.pattern and write_pattern(state.pattern)
    document = {"format": FORMAT, "is_mapping": state.is_mapping, "pattern": pattern}
    store.collection("structure").replace_one({"_id": _ID}, document, upsert=True)
