"""The shapes of URLs, and regular expressions that generalise a set of them.

An address is a URL as a pattern sees it: its path and query, decoded, behind `//host` only if it lies on another
host than the pattern's. So a pattern outlives a change of scheme or port.
"""

import re
from collections.abc import Collection
from itertools import takewhile
from urllib.parse import unquote, urlsplit

_NUMBER = re.compile(r"(?<![0-9A-Za-z])(?=[a-f-]*\d)(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{8,})\b|\d+")
_TOKEN = re.compile(r"[^\W\d_]+|.", re.S)
_NAME_WORD = re.compile(r"(?<![.\w?&])[^\W\d_]+|(?<=[\d_])[^\W\d_]+")
_SEPARATOR = re.compile(r"[\W_]")
_SPECIAL = re.compile(r"[.^$*+?{}\[\]\\|()]")
_DIGITS, _HEXADECIMAL = "0", "1"  # free to stand for numbers, since no other digit is left in a shape
_MOST_TOKENS = 24


def host_of(url: str) -> str:
    return (urlsplit(url).hostname or "").removeprefix("www.")


def address_of(url: str, host: str) -> str:
    """The address of a canonical URL for a pattern whose home is `host`."""
    authority, _, rest = url.partition("://")[2].partition("/")
    if authority.partition(":")[0].removeprefix("www.") == host or host_of(url) == host:
        return "/" + unquote(rest)
    return f"//{host_of(url)}/{unquote(rest)}"


def shape_of(address: str) -> str:
    """The address with each number or hash replaced by one digit."""
    return _NUMBER.sub(lambda match: _DIGITS if match[0].isdigit() else _HEXADECIMAL, address)


def family_of(address: str) -> str:
    """A coarse shape that the pages of one kind tend to share: the folder and the cut of the name."""
    path, _, query = shape_of(address).partition("?")
    folder, _, name = path.rstrip("/").rpartition("/")
    stem, dot, extension = name.rpartition(".")
    keys = "&".join(pair.partition("=")[0] for pair in query.split("&"))
    if query or (_DIGITS in name and len(name) <= 16):
        return f"{folder}/{name}?{keys}"
    return f"{folder}/*.{extension}" if stem and dot and len(extension) <= 4 else f"{folder}/*"


def address_traits(address: str) -> set[str]:
    """What an address may have in common with those of like pages: beginnings, endings and the folder."""
    shape = shape_of(address)
    tokens = _TOKEN.findall(shape)
    traits = {"".join(tokens[:end]) + "*" for end in range(2, min(len(tokens), _MOST_TOKENS))}
    traits.update("*" + "".join(tokens[-length:]) for length in range(3, min(len(tokens), 7)))
    folder, _, name = shape.rstrip("/").rpartition("/")
    traits.update((shape, f"{folder}/NAME") if folder else (shape,))
    if folder.count("/") > 1:
        traits.add(f"*/{folder.rpartition('/')[2]}/NAME")
    if _DIGITS in name or _HEXADECIMAL in name:
        traits.add(re.sub(r"(?<=/)[^\W\d]+(?=/)", "*", shape))  # the same numbering in another section
        traits.add(f"{folder}/{_NAME_WORD.sub('WORD', name)}")
        # Generated names have any number of parts, but begin alike and keep to the same separators.
        traits.add(f"{folder}/{_TOKEN.findall(name)[0]}[{''.join(sorted(set(_SEPARATOR.findall(name))))}]*")
    return traits


def generalise(addresses: Collection[str]) -> list[str]:
    """Expressions that each match all the addresses, the loosest first. The last matches nothing else."""
    shapes = sorted({shape_of(address) for address in addresses})
    expressions = []
    if len(shapes) > 1:
        tokens = [_TOKEN.findall(shape) for shape in shapes]
        start = _common_start(tokens)
        end = _common_start([each[len(start) :][::-1] for each in tokens])[::-1]
        middles = ["".join(each[len(start) : len(each) - len(end)]) for each in tokens]
        depths = {middle.count("/") for middle in middles}
        gaps = ["/".join(["[^/]*"] * (min(depths) + 1))] if len(depths) == 1 else [".*"]
        if all(re.fullmatch(r"[0._-]*", middle) for middle in middles):
            gaps.append(r"[\d._-]*")
        expressions += [f"^{_expression(''.join(start))}{gap}{_expression(''.join(end))}$" for gap in gaps]
    if len(shapes) <= 6:
        expressions.append(one_of([_expression(shape) for shape in shapes]))
    expressions.append(one_of([escape(address) for address in sorted(addresses)]))
    return list(dict.fromkeys(expressions))


def one_of(expressions: list[str]) -> str:
    return f"^{expressions[0]}$" if len(expressions) == 1 else f"^(?:{'|'.join(expressions)})$"


def escape(text: str) -> str:
    """Like `re.escape`, but leaves alone what needs no escaping, so that people can read the result."""
    return _SPECIAL.sub(r"\\\g<0>", text)


def _common_start(sequences: list[list[str]]) -> list[str]:
    return [tokens[0] for tokens in takewhile(lambda tokens: len(set(tokens)) == 1, zip(*sequences, strict=False))]


def _expression(shape: str) -> str:
    return escape(shape).replace(_DIGITS, r"\d+").replace(_HEXADECIMAL, r"[\da-f-]+")
