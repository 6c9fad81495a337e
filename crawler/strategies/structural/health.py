"""Whether a pattern still fits its site, judged by the trail of a crawl that has run its course."""

from classifier.templates.pattern import ENTRY, LISTED, TARGET, Pattern
from classifier.templates.template import LIKE
from crawler.crawl import Crawl
from crawler.strategies.structural.following import rule_name

_WELL_USED = 5  # links that a rule had when it was learned
_LEAST_PASSING = 0.2


def breakage(crawl: Crawl, pattern: Pattern) -> str | None:
    """What shows that the site no longer fits the pattern, if anything does."""
    trail = crawl.store.collection("trail")
    found = trail.count_documents({"likeness": {"$gte": LIKE}})
    checked = trail.count_documents({"offered": {"$in": [TARGET, LISTED]}, "is_page": True})
    idle = _idle_rules(crawl, pattern)
    if checked and found < _LEAST_PASSING * checked:
        return f"{checked - found} of the {checked} pages that it leads to no longer have the sample's structure"
    first_rules = [rule_name(ENTRY, number) for number in range(1, len(pattern.steps[ENTRY].rules) + 1)]
    if first_rules and idle.keys() >= set(first_rules):
        return "no link on the entry page matches its rules"
    listing = [name for name, (step, to, _) in _rules(pattern).items() if to == TARGET and step != TARGET]
    if not found or (listing and idle.keys() >= set(listing)):
        return f"it led to no target: {_first_idle(idle)}"
    expected = pattern.steps[TARGET].pages if TARGET in pattern.steps else 0
    options = crawl.options
    is_narrowed = options.include or options.exclude or options.max_depth is not None
    if found < expected / 2 and idle and not is_narrowed:
        return f"it led to {found} targets where it had led to {expected}: {_first_idle(idle)}"
    return None


def idle_rule_warnings(crawl: Crawl, pattern: Pattern) -> list[str]:
    idle = _idle_rules(crawl, pattern).items()
    return [f"{name} matched {links} links when learned, and now none" for name, links in idle if links >= _WELL_USED]


def script_warning(crawl: Crawl, *, anywhere: bool) -> str | None:
    """Tell of lists that go on only through JavaScript: those on the pattern's routes, or any page at all."""
    urls = [
        page["_id"] for page in crawl.store.pages.find({"needs_javascript": {"$exists": True}}, ["_id"]).limit(5000)
    ]
    if not anywhere:
        on_route = {"_id": {"$in": urls}, "likeness": {"$lt": LIKE}, "rules.0": {"$exists": True}}
        urls = [mark["_id"] for mark in crawl.store.collection("trail").find(on_route, ["_id"])]
    if not urls:
        return None
    others = f" and {len(urls) - 1} other pages" if len(urls) > 1 else ""
    return f"the further pages or links of {min(urls)}{others} need JavaScript, so targets behind them are missed"


def _rules(pattern: Pattern) -> dict[str, tuple[str, str, int]]:
    return {
        rule_name(name, number): (name, rule.to, rule.links)
        for name, step in pattern.steps.items()
        for number, rule in enumerate(step.rules, 1)
    }


def _idle_rules(crawl: Crawl, pattern: Pattern) -> dict[str, int]:
    """The rules that matched no link, with the number that they matched when learned."""
    used = set(crawl.store.collection("trail").distinct("rules"))
    # A refresh revisits stored pages even when no rule leads to them any more; their links prove nothing.
    rules, reached = _rules(pattern), [ENTRY]
    for step in reached:
        reached += {to for name, (start, to, _) in rules.items() if start == step and name in used}.difference(reached)
    return {name: links for name, (start, _, links) in rules.items() if name not in used or start not in reached}


def _first_idle(idle: dict[str, int]) -> str:
    return f"{next(iter(idle))} matches no link" if idle else "the pages that it names could not be fetched"
