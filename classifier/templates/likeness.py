"""Learn from a site's map which pages are like the samples, and the template that they share.

Traits are weighted by how well they tell the sample's kind from the rest of the site, and above all from the pages
that come nearest to it. So the site-wide template weighs nothing.
"""

from dataclasses import dataclass, field
from itertools import compress

import numpy as np

from classifier.templates.kinds import Evidence, Examples
from classifier.templates.site_map import SiteMap
from classifier.templates.tables import Flags, Numbers, agreement
from classifier.templates.template import Template

_TEMPLATE_TRAITS = 60
_GOOD_FIT, _POOR_FIT = 0.985, 0.8
_LENIENCE = 0.6


@dataclass
class Likeness:
    templates: list[Template] = field(default_factory=list)
    targets: set[str] = field(default_factory=set)
    plausible: set[str] = field(default_factory=set)
    """The pages that would be targets if a trusted rule led to them."""
    self_evident: set[str] = field(default_factory=set)
    """The targets that their own traits give away, whatever leads to them."""


def learn_likeness(site: SiteMap, samples: Examples, counter_examples: Examples) -> Likeness:
    """One template for the samples or, if they are of different kinds, one each. All examples are on the map."""
    likeness = Likeness()
    for url, traits in samples.items():
        if url in likeness.targets:
            continue
        evidence = Evidence(site, url, traits, counter_examples)
        members = evidence.best_kind(samples.keys() - likeness.targets)
        if members is None:
            continue
        template, shares = _fit_template(evidence, members)
        if template.threshold is not None:
            members = shares >= template.threshold
            likeness.self_evident.update(compress(site.pages, members))
        likeness.templates.append(template)
        likeness.targets.update(compress(site.pages, members))
        likeness.plausible.update(compress(site.pages, shares >= template.listed_threshold))
    return likeness


def _fit_template(evidence: Evidence, members: Flags) -> tuple[Template, Numbers]:
    """The template of the members, and each page's share of it."""
    table = evidence.table
    inside, others = table[members].mean(0), table[~members]
    closeness = others @ (inside - others.mean(0)).clip(0) ** 3
    nearest = others[np.argsort(-closeness, kind="stable")[: max(5, members.sum() // 4)]]
    rivals = [group.mean(0) for group in (others, nearest, table[evidence.counter_rows]) if len(group)]
    telling = (inside - np.mean(rivals, axis=0)).clip(0)
    threshold, fit = 1.0, 0.0
    # The more traits have a say, the better a template bears change; so favour the best only as far as needed.
    for sharpness in (3, 6, 12, 24) if telling.any() else ():
        traits, shares = _weigh(evidence, telling**sharpness)
        threshold, fit = _best_threshold(shares, members)
        if fit >= _GOOD_FIT:
            break
    if not fit or (fit < _POOR_FIT and agreement(members[:, None], evidence.lists).max(initial=0) > 0.8):
        # One template serves for everything here, so a page's own traits can only rule it out.
        traits, shares = _weigh(evidence, inside**8)
        return Template(threshold=None, listed_threshold=_LENIENCE, traits=traits), shares
    ruled_out = float(shares[evidence.counter_rows].max(initial=0)) + 0.001
    listed_threshold = round(min(threshold, max(threshold * _LENIENCE, ruled_out)), 4)
    return Template(threshold=threshold, listed_threshold=listed_threshold, traits=traits), shares


def _weigh(evidence: Evidence, weights: Numbers) -> tuple[dict[str, float], Numbers]:
    """The weightiest traits, and `Template.share` of them for every page."""
    best = np.argsort(-weights, kind="stable")[:_TEMPLATE_TRAITS]
    best = best[weights[best] > weights.max() / 50]
    rounded = (weights[best] / weights.max()).round(3)
    traits = {evidence.traits[column]: float(weight) for column, weight in zip(best, rounded, strict=True)}
    return traits, evidence.table[:, best] @ rounded / rounded.sum()


def _best_threshold(shares: Numbers, members: Flags) -> tuple[float, float]:
    """The middle of the gap in the shares that best sets the members apart, and the F1 with which it does."""
    order = np.argsort(-shares)
    ranked = np.append(shares[order], 0)
    gaps = ranked[:-1] - ranked[1:]
    fit = 2 * members[order].cumsum() / (np.arange(1, len(order) + 1) + members.sum())
    cut = np.where(gaps > 0.001, fit + 0.03 * gaps, 0).argmax()
    return round(float(ranked[cut] - gaps[cut] / 2), 4), float(fit[cut])
