"""What a fetched page showed: its digest, where it links to, and how each link looked."""

import re
from collections.abc import Callable, Container, Mapping, Sequence
from enum import IntEnum
from functools import lru_cache
from itertools import islice
from urllib.parse import unquote

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray
from xxhash import xxh32_intdigest

from classifier.topics.arrays import Embed, Ids, Keys, Vectors
from classifier.topics.description import Digest
from classifier.topics.terms import term_ids
from extractor import Link, tokenize

MOST_LINKS = 5000

_SIGHTINGS = 2  # how many pages' links to one URL are described
_LISTED_LINKS = 100
_REMEMBERED_URLS = 200_000
_ANCHOR_TOKENS, _CONTEXT_TOKENS, _URL_TOKENS = 24, 40, 24
_NO_MEANINGS = np.zeros((0, 0), np.int8)
_ONWARD = re.compile(r"(?i)\W*(next|older|more|下一?[页頁]|后页|更多|\d{1,3}\W*$)|[>»›→]+$")
_DIGITS, _LETTERS = re.compile(r"\d+"), re.compile(r"[^\W\d_]+")
_PAGE_NUMBER = re.compile(r"(?i)(?:[_/?&-](?:page|p|start|offset)[=/_-]?\d+|[_-]\d{1,3})(?=/?$|&|\.\w+$)")


class Text(IntEnum):
    ANCHOR = 0
    CONTEXT = 1
    URL = 2


class Trait(IntEnum):
    """Categories that a link falls into. What each is worth is learned."""

    PATH = 0
    BLOCK = 1
    SIBLINGS = 2  # the links with the same tag path on the same page
    LISTING = 3  # the same, over all pages of a paged list
    SITE = 4
    FOLDER = 5
    SHAPE = 6  # the URL's path without its numbers
    OUTLINE = 7  # the URL's punctuation
    ENDING = 8


class Sign(IntEnum):
    ONWARD = 0  # "next page"
    SHORT = 1
    BELOW = 2  # in or under the page's own folder
    AWAY = 3  # on another host
    MAIN = 4  # in the main content


class Observation(Struct, array_like=True):
    key: int
    order: int  # of fetching, over all workers
    depth: int
    site: int
    digest: Digest
    targets: Keys  # in page order
    described: NDArray[np.uint16]  # places in `targets`; the fields below have a row for each
    urls: list[str]
    words: Ids
    word_counts: NDArray[np.uint8]  # a column per `Text`
    traits: Ids  # a column per `Trait`
    signs: NDArray[np.bool_]  # a column per `Sign`
    meanings: Vectors  # of the anchors; empty without an embedding model
    redirect: int | None = None
    is_duplicate: bool = False


class Observer:
    """Describing a link costs far more than noting it, so that is done only the first few times a URL is seen."""

    def __init__(self, key_of: Callable[[str], int], site_of: Callable[[str], str], embed: Embed | None = None) -> None:
        """`key_of` hashes a canonical URL, and `site_of` names the site of an origin."""
        self._key_of, self._site_of, self._embed = key_of, site_of, embed
        self._sightings: dict[str, tuple[int, ...]] = {}

    def observe(
        self,
        url: str,
        depth: int,
        digest: Digest,
        targets: Mapping[str, Sequence[int]],
        links: Sequence[Link],
        requested: Container[str] = (),
        *,
        in_full: bool = True,
    ) -> Observation:
        """`targets` has canonical URLs, each with its places in `links`.

        An observation that is not `in_full` is enough to score its new links, but not to learn from.
        """
        key = self._key_of(url)
        urls = list(islice(targets, MOST_LINKS))
        most, whole = (_SIGHTINGS, _LISTED_LINKS * digest.is_hub) if in_full else (1, 0)
        described = [
            n for n, to in enumerate(urls) if (to not in requested and self._is_news(to, key, most)) or n < whole
        ]
        chosen = [urls[n] for n in described]
        if not in_full:
            urls, described = chosen, list(range(len(chosen)))

        origin, folder = _origin(url), url.partition("?")[0].rpartition("/")[0] + "/"
        series = _PAGE_NUMBER.sub("", url).rstrip("/")
        anchors: list[str] = []
        words: list[str] = []
        counts: list[int] = []
        traits: list[str] = []
        signs: list[bool] = []
        for target in chosen:
            link, *more = [links[place] for place in targets[target][:2]]
            # A picture and a headline often lead to the same page.
            anchor = " ".join([link.anchor, *(other.anchor for other in more if other.anchor != link.anchor)])
            anchors.append(anchor)
            host = _origin(target)
            path = unquote(target[len(host) : len(host) + 300])
            anchor_words = tokenize(anchor)[:_ANCHOR_TOKENS]
            context = tokenize(link.context)
            middle = max(0, (len(context) - _CONTEXT_TOKENS) // 2)
            for text in anchor_words, context[middle : middle + _CONTEXT_TOKENS], tokenize(path)[-_URL_TOKENS:]:
                words += text
                counts.append(len(text))
            place = link.style_path
            traits += (place, link.block, url + place, series + place, self._site_of(host))
            traits += (host + path.rpartition("/")[0], *_shapes(_DIGITS.sub("0", path)))
            is_below = target.startswith(folder) and len(folder) > len(origin) + 1
            signs += (bool(_ONWARD.match(link.anchor)), 0 < len(anchor_words) <= 3, is_below, host != origin)
            signs.append(link.block == "main")

        return Observation(
            key=key,
            order=0,
            depth=depth,
            site=_hash(self._site_of(origin)),
            digest=digest,
            targets=np.fromiter(map(self._key_of, urls), np.int64, len(urls)),
            described=np.array(described, np.uint16),
            urls=chosen,
            words=term_ids(words),
            word_counts=np.array(counts, np.uint8).reshape(-1, len(Text)),
            traits=np.fromiter(map(_hash, traits), np.uint32, len(traits)).reshape(-1, len(Trait)),
            signs=np.array(signs, np.bool_).reshape(-1, len(Sign)),
            meanings=self._embed(anchors) if self._embed else _NO_MEANINGS,
        )

    def _is_news(self, url: str, parent: int, most: int) -> bool:
        """The answer stays the same when a page is judged again after an outage."""
        parents = self._sightings.get(url, ())
        if parent in parents:
            return True
        if len(parents) >= most:
            return False
        if len(self._sightings) >= _REMEMBERED_URLS:
            self._sightings.clear()
        self._sightings[url] = (*parents, parent)
        return True


def _origin(url: str) -> str:
    return url[: url.index("/", 8)]


def _hash(text: str) -> int:
    return xxh32_intdigest(text.encode(errors="replace"))


@lru_cache(maxsize=4096)
def _shapes(shape: str) -> tuple[str, str, str]:
    name = shape.partition("?")[0].rpartition("/")[2]
    ending = name.rpartition(".")[2][:5] if "." in name else "a" * bool(name)
    return shape, _LETTERS.sub("a", shape), f"{shape.count('/')} {ending}"
