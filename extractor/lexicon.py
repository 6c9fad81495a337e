"""What tags and class words say about an element, as one bit for each meaning."""

import numpy as np
from numpy.typing import NDArray

from extractor.layout import Indices, Layout
from extractor.walk import CODES

_TAGS = {
    "p": "p",
    "h1": "h1",
    "h2": "h2",
    "h3": "h3 h4 h5 h6",
    "li": "li",
    "ol": "ol",
    "definition": "dt dd",
    "cell": "td th",
    "pre": "pre",
    "blockquote": "blockquote",
    "figure": "figure figcaption",
    "main": "main",
    "article": "article",
    "section": "section",
    "nav": "nav menu",
    "header": "header",
    "footer": "footer",
    "aside": "aside",
    "details": "details summary",
    "form": "form fieldset",
    "button": "button",
    "noscript": "noscript",
}
# Only a word's first six letters count. Some are pinyin, or its initials, as Chinese sites write them.
_CLASS_WORDS = {
    ".content": "content contents cont con neirong nr",
    ".main": "main primary mainco",
    ".article": "article art artibody story entry blog news detail",
    ".text": "text txt body prose rich richtext markdown wysiwyg rte editor zoom zhengwen zw paragraph",
    ".post": "post posts message thread topic answer question postbit postbody postmessage postcontent floor",
    ".docs": "doc docs document section sect chapter refsect",
    ".product": "product pdp sku",
    ".description": "description desc summary excerpt abstract intro overview",
    ".faq": "faq faqs accordion",
    ".item": "item items card cards tile teaser",
    ".list": "list grid results listing collection",
    ".title": "title tit heading headline biaoti",
    ".hero": "hero banner",
    ".nav": "nav navbar navigation navi menu menus submenu subnav topnav dropdown mega megamenu daohang navheader",
    ".crumbs": "breadcrumb crumb crumbs bread location",
    ".header": "header head masthead topbar",
    ".footer": "footer foot bottom copyright colophon legal disclaimer navfooter banquan beian",
    ".side": "sidebar side aside rail sphinxsidebar",
    ".widget": "widget",
    ".related": "related relate recommend popular trending latest recent similar more hot rank tuijian xiangguan",
    ".comment": "comment reply replies respond disqus pinglun cmt",
    ".review": "review rating testimonial",
    ".share": "share sharing social follow bdsharebuttonbox fenxiang qrcode ewm",
    ".advert": "ad ads adv advert sponsor promo adsbygoogle gg guanggao",
    ".signup": "newsletter subscribe signup cta login signin register",
    ".popup": "modal popup dialog overlay drawer cookie consent gdpr tooltip pop",
    ".author": "author byline bio writer zuozhe",
    ".user": "user username userinfo postprofile profile avatar signature sign authi pls",
    ".meta": "meta metadata info source laiyuan stats",
    ".date": "date time published posted updated timestamp pubtime",
    ".tags": "tag tags category cat keywords label badge",
    ".pager": "pagination pager paging prev previous next pages fenye",
    ".toc": "toc",
    ".caption": "caption credit image img photo gallery video pic",
    ".tools": "btn button buttons actions action toolbar tools tool controls print",
    ".filter": "filter facet facets sort search cart",
    ".slider": "slider slide swiper carousel slick",
    ".price": "price pricing",
    ".quote": "quote",
    ".hidden": "hidden hide sr screen visually skip mobile",
    ".unseen": "unseen",
    ".unspoken": "unspoken",
}
_BITS = {name: 1 << n for n, name in enumerate([*_TAGS, *_CLASS_WORDS])}

_TAG_BITS = np.zeros(128, np.uint64)
for _name, _tags in _TAGS.items():
    _TAG_BITS[[CODES[tag] for tag in _tags.split()]] = _BITS[_name]

# A word starts wherever the rank rises, which also splits camelCase.
_RANKS = bytes(2 if 65 <= byte <= 90 else 1 if 97 <= byte <= 122 else 0 for byte in range(256))
_LETTERS = bytes(byte | 32 if rank else 0 for byte, rank in enumerate(_RANKS))
_ONES, _HIGHS, _SIX_BYTES, _ONE = (np.uint64(n) for n in (0x010101010101, 0x808080808080, 0xFFFFFFFFFFFF, 1))
_MIX, _SHIFT = np.uint64(0x9E3779B97F4A7C15), np.uint64(64 - 16)


def _stems(words: bytes) -> tuple[Indices, NDArray[np.uint64]]:
    """The place before each word, and its first six letters as one number."""
    ranks = np.frombuffer(words.translate(_RANKS), np.uint8)
    before = (ranks[1:] > ranks[:-1]).nonzero()[0]
    stems = np.ndarray(len(words), "<u8", words.translate(_LETTERS) + bytes(9), 1, (1,))[before]
    # Keep the bytes below the first zero byte, which ends the word.
    zeros = (stems - _ONES) & ~stems & _HIGHS
    return before, stems & (zeros - _ONE) & ~zeros & _SIX_BYTES


def _slots(stems: NDArray[np.uint64]) -> NDArray[np.int64]:
    return ((stems * _MIX) >> _SHIFT).view(np.int64)


# A hash table that needs no probing, since no two of these stems share a slot.
_ROW_STEMS = np.unique(_stems(" ".join(["", *_CLASS_WORDS.values()]).encode())[1])
_ROWS, _ROW_BITS = np.zeros(1 << 16, np.uint16), np.zeros_like(_ROW_STEMS)
_ROWS[_slots(_ROW_STEMS)] = np.arange(len(_ROW_STEMS))
for _name, _words in _CLASS_WORDS.items():
    _ROW_BITS[_ROWS[_slots(_stems(f" {_words}".encode())[1])]] |= np.uint64(_BITS[_name])


def meanings(layout: Layout) -> NDArray[np.uint64]:
    """The bits of each element's own tag and class words."""
    names, bounds = layout.details.joined(layout.opens)
    places, stems = _stems(names)
    rows = _ROWS.take(_slots(stems))
    known = (_ROW_STEMS.take(rows) == stems).nonzero()[0]
    found = np.zeros(len(layout.opens), np.uint64)
    np.bitwise_or.at(found, bounds.searchsorted(places[known], "right") - 1, _ROW_BITS.take(rows[known]))
    # The classes of a wrapper round the whole page, such as "has-sidebar", say nothing about its parts.
    found[layout.lasts - layout.firsts > 0.9 * len(layout)] = 0
    return found | _TAG_BITS[layout.tags]


def bits(names: str) -> np.uint64:
    """The bits of the named meanings: a tag's name, or a class word's after a dot."""
    return np.uint64(sum(_BITS[name] for name in names.split()))
