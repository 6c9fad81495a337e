"""Generalise a target pages map into the steps of a navigation pattern."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import product

from classifier.templates.addresses import generalise
from classifier.templates.layout import Link
from classifier.templates.likeness import Likeness
from classifier.templates.pattern import ENTRY, LISTED, TARGET, Pattern, Rule, Step, is_in_place, search, steps_taken
from classifier.templates.site_map import LinkList, SiteMap
from classifier.templates.target_map import TargetMap

_TRUSTED_PURITY = 0.9
_EXAMPLES = 3


@dataclass
class Walk:
    """What a crawl by a pattern would do, as far as the map can tell."""

    requested: dict[str, str] = field(default_factory=dict)
    """Each URL, with the page on which it was first found."""
    kept: set[str] = field(default_factory=set)


def learn_pattern(site: SiteMap, likeness: Likeness) -> tuple[Pattern, Walk]:
    """The pattern that reaches the targets in the fewest requests, and its walk over the map."""
    pattern, walk, needed = _learn(site, likeness, slack=0.3)
    if len(walk.requested) > 1.25 * needed:  # a loose rule may have opened a loop through the wrong pages
        strict, strict_walk, _ = _learn(site, likeness, slack=0)
        if len(strict_walk.requested) < 0.85 * len(walk.requested):
            return strict, strict_walk
    return pattern, walk


def _learn(site: SiteMap, likeness: Likeness, slack: float) -> tuple[Pattern, Walk, int]:
    target_map = TargetMap(site, likeness.targets)
    missing = target_map.reachable
    for thorough in (False, True, True):
        target_map.choose_lists(missing, thorough)
        steps = _Generaliser(target_map, likeness, slack).steps()
        pattern = Pattern(host=site.host, steps=steps, templates=likeness.templates)
        walk = _walk(site, pattern, likeness)
        missing = target_map.reachable - walk.kept
        if not missing:
            break
    return pattern, walk, len(walk.kept | target_map.waypoints().keys())


def _walk(site: SiteMap, pattern: Pattern, likeness: Likeness) -> Walk:
    """Follow the pattern over the map, and note in it how many pages each step and rule met."""
    walk, done, read = Walk({url: url for url in site.entries}), set(), set[tuple[LinkList, str]]()
    found: dict[int, dict[str, None]] = defaultdict(dict)
    queue = [(url, ENTRY) for url in site.entries]
    for url, arrival in queue:
        if url not in site.pages:
            continue
        if url in likeness.self_evident or (arrival == LISTED and url in likeness.plausible):
            walk.kept.add(url)
        for step in sorted(steps_taken([arrival], url in walk.kept)):
            if (url, step) in done:
                continue
            done.add((url, step))
            pattern.steps[step].pages += 1
            links = [link for each in site.pages[url].lists if (each, step) not in read for link in each.links]
            read.update((each, step) for each in site.pages[url].lists)
            for following, rule in pattern.follow(step, links, site.address):
                if following not in found[id(rule)]:
                    found[id(rule)][following] = None
                    walk.requested.setdefault(following, url)
                    queue.append((following, rule.arrival))
    for each in pattern.steps.values():
        for rule in each.rules:
            rule.links, rule.examples = len(found[id(rule)]), list(found[id(rule)])[:_EXAMPLES]
    return walk


class _Generaliser:
    """Pages that play the same part become one step, so pagination and nested sections become loops."""

    def __init__(self, target_map: TargetMap, likeness: Likeness, slack: float) -> None:
        self.map, self.site, self.targets, self.slack = target_map, target_map.site, likeness.targets, slack
        self.only_lists_tell = not likeness.targets <= likeness.self_evident
        self.waypoints = target_map.waypoints()
        self.step_of = self._name_steps()

    def steps(self) -> dict[str, Step]:
        pages: dict[str, list[str]] = {ENTRY: []}
        for url in sorted(self.step_of, key=self.map.distance.__getitem__):
            pages.setdefault(self.step_of[url], []).append(url)
        pages.pop(TARGET, None)
        pages[TARGET] = sorted(self.targets)
        wanted: dict[str, dict[tuple[str, str], list[Link]]] = defaultdict(lambda: defaultdict(list))
        covered: set[str] = set()
        for source, each in self.map.lists:
            links = [link for link in each.links if link.url in self.targets and link.url not in covered]
            covered.update(link.url for link in links)
            wanted[self.step_of[source]][TARGET, each.place] += links
        for url in self.waypoints:
            if url in self.map.way_in:
                source, link = self.map.way_in[url]
                wanted[self.step_of[source]][self.step_of[url], link.place].append(link)
        return {name: Step(rules=self._rules(name, urls, wanted[name])) for name, urls in pages.items()}

    def _name_steps(self) -> dict[str, str]:
        """A page's part is the place of its list of targets or, if it has none, of the links that lead on."""
        parts: dict[str, tuple[str, str]] = {}
        for source, each in self.map.lists:
            parts.setdefault(source, ("list", each.place))
        onward: dict[str, Counter[str]] = defaultdict(Counter)
        for url in self.waypoints.keys() & self.map.way_in.keys():
            source, link = self.map.way_in[url]
            onward[source][link.place] += 1
        for source, places in onward.items():
            parts.setdefault(source, ("section", max(sorted(places), key=places.__getitem__)))
        entries = [url for url in self.site.entries if url in self.map.distance]
        names = {parts[url]: ENTRY for url in entries if url in parts and parts[url][0] == "list"}
        step_of, numbers = dict.fromkeys(entries, ENTRY), Counter[str]()
        for url in sorted(parts.keys() - step_of.keys(), key=lambda url: (self.map.distance[url], url)):
            if url not in self.targets and parts[url] not in names:
                noun = parts[url][0]
                numbers[noun] += 1
                names[parts[url]] = noun if numbers[noun] == 1 else f"{noun} {numbers[noun]}"
            step_of[url] = TARGET if url in self.targets else names[parts[url]]
        return step_of

    def _rules(self, step: str, pages: list[str], wanted: dict[tuple[str, str], list[Link]]) -> list[Rule]:
        links = _Links(self.site, pages)
        rules: list[Rule] = []
        if step == TARGET and not self.only_lists_tell:
            # Targets are fetched anyway, so following their links to one another costs nothing if URLs tell them.
            free = Rule(to=TARGET, url=self.map.target_urls)
            reached = links.urls(free)
            if (
                reached
                and len(reached - self.targets) <= 0.02 * len(self.targets)
                and len(reached) < 0.98 * len(links.urls(Rule(to=TARGET)))
            ):
                rules.append(free)
        for (to, place), group in sorted(wanted.items(), key=lambda item: (-len(item[1]), item[0])):
            reached = set().union(*(links.urls(rule) for rule in rules if rule.to == to))
            if group := [link for link in group if link.url not in reached]:
                rule = self._best_rule(to, place, group, links)
                found = links.urls(rule)
                pure = len(found & self.targets) >= _TRUSTED_PURITY * len(found & self.site.pages.keys())
                rule.trusted = to == TARGET and (self.only_lists_tell or (pure and step != TARGET))
                rules.append(rule)
        return rules

    def _best_rule(self, to: str, place: str, group: list[Link], links: "_Links") -> Rule:
        """The plainest rule that takes in the group and wastes few requests, or else the group's very URLs."""
        wanted = {link.url for link in group}
        *urls, exactly = generalise([self.site.address(url) for url in wanted])
        if len(wanted) == 1 and not urls:
            urls = [exactly]
        if to == TARGET:
            urls = [self.map.target_urls, *(urls if len(wanted) >= 20 else [])]
        anchors = generalise({link.anchor for link in group})
        anchors = anchors[:-1] if len(wanted) > 3 and len(anchors) > 1 else anchors
        parts = place.split(" > ")
        places = [" > ".join(parts[start:]) for start in range(max(0, len(parts) - 3), -1, -1)]
        candidates = [Rule(to=to, url=url) for url in urls]
        candidates += [Rule(to=to, url=url, place=place) for url, place in product(urls, places)]
        if len(wanted) > 1 or to != TARGET:
            candidates += [Rule(to=to, place=place, anchor=anchor) for anchor, place in product(anchors, places)]
        useful = self.targets if to == TARGET else {url for url, step in self.step_of.items() if step == to}
        wastes = [sum(1 if url in self.site.pages else 0.5 for url in links.urls(rule) - useful) for rule in candidates]
        # Listing URLs would miss the pages added later, so a rule for targets may waste much before it comes to that.
        bearable = (1 + 2 * len(wanted)) if to == TARGET and not self.only_lists_tell else self.slack * len(wanted)
        if not wastes or min(wastes) > bearable:
            return Rule(to=to, url=exactly)
        return next(
            rule for rule, waste in zip(candidates, wastes, strict=True) if waste <= min(wastes) + len(wanted) // 50
        )


class _Links:
    """The links on the pages of one step, indexed so that many rules can be tried on them."""

    def __init__(self, site: SiteMap, pages: Iterable[str]) -> None:
        self.site = site
        self.by_place: dict[str, set[Link]] = defaultdict(set)
        for each in {each for url in pages for each in site.pages[url].lists}:
            self.by_place[each.place].update(each.links)
        self._matches: dict[tuple[str, str], bool] = {}

    def urls(self, rule: Rule) -> set[str]:
        places = (place for place in self.by_place if rule.place is None or is_in_place(place, rule.place))
        links = (link for place in places for link in self.by_place[place])
        urls = {link.url for link in links if self._match(rule.anchor, link.anchor)}
        return {url for url in urls if self._match(rule.url, self.site.address(url))}

    def _match(self, expression: str | None, text: str) -> bool:
        if expression is None:
            return True
        if (expression, text) not in self._matches:
            self._matches[expression, text] = search(expression, text)
        return self._matches[expression, text]
