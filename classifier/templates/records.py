"""Records from a template: align the slots of the targets, and keep as fields those whose values vary."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from lxml.etree import _Element

from classifier.templates.pattern import Field
from classifier.templates.slots import Sign, labelled_slots, placed_slots

# The share of the targets that must have a slot. The weaker the sign, the more regular it has to be.
_NEEDED_SHARE = {Sign.LABEL: 0.3, Sign.NEIGHBOUR: 0.9, Sign.PLACE: 0.7}
_MOST_FIELDS = 60


def learn_fields(trees: Iterable[_Element]) -> list[Field]:
    """The fields of some targets, labelled ones first, in the order of the pages."""
    columns: dict[tuple[Sign, str], dict[int, str]] = defaultdict(dict)
    total = 0
    for total, tree in enumerate(trees, 1):
        for key, (sign, value) in [*labelled_slots(tree).items(), *placed_slots(tree).items()]:
            columns[sign, key][total] = value
    fields: dict[str, Field] = {}
    taken: list[dict[int, str]] = []
    for sign, share in _NEEDED_SHARE.items():
        for (its_sign, key), values in columns.items():
            varies = len(set(values.values())) > 1
            if its_sign is not sign or len(values) < share * total or not varies or len(fields) == _MOST_FIELDS:
                continue
            if sign is Sign.LABEL or not any(_repeats(values, other) for other in taken):
                label, place = (None, key) if sign is Sign.PLACE else (key, None)
                name = _unused(label or _name_of(key), fields)
                fields[name] = Field(name=name, label=label, place=place, example=next(iter(values.values()))[:80])
                taken.append(values)
    return list(fields.values())


def read_record(tree: _Element, fields: Sequence[Field]) -> dict[str, str]:
    """A page's value for each field that it has."""
    labels, places = [each.label for each in fields if each.label], [each.place for each in fields if each.place]
    labelled = labelled_slots(tree, labels) if labels else {}
    placed = placed_slots(tree, places) if places else {}
    slots = ((field, labelled.get(field.label) if field.label else placed.get(field.place or "")) for field in fields)
    return {field.name: slot.value for field, slot in slots if slot}


def _repeats(values: dict[int, str], other: dict[int, str]) -> bool:
    """Whether a slot is another one again, or an element around it that adds little but its label."""
    same = sum(
        page in other and other[page] in value and not _stands_alone(value, other[page])
        for page, value in values.items()
    )
    return same >= 0.8 * min(len(values), len(other))


def _stands_alone(value: str, part: str) -> bool:
    return value != part and ":" not in value and "：" not in value


def _name_of(place: str) -> str:
    element = place.rpartition(" > ")[2]
    return "heading" if element.partition(".")[0] == "h1" else re.split(r"[.#=]", element)[-1].rstrip("]") or "text"


def _unused(name: str, taken: Iterable[str]) -> str:
    """A column's name, free of what MongoDB would read as a path or an operator."""
    name = " ".join(re.sub(r"[.$\0]", " ", name).split()) or "field"
    names = set(taken)
    return next(each for each in (name, *(f"{name} {n}" for n in range(2, len(names) + 3))) if each not in names)
