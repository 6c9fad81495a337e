"""Tell an editor's rewording from a changed fact: another name, number, date or outcome."""

import re
from collections import Counter
from collections.abc import Iterator
from enum import Enum
from functools import cached_property
from typing import NamedTuple

from dedup.overlap import Line, Overlap, Span, folded, words_of
from extractor import tokenize

# A guess that a word is a name is wrong now and then, so this many plain rewordings excuse one.
_REWORDINGS_PER_DOUBT = 8
_FEW_REWORDINGS = 3
_SERIES_SHARE = 0.7  # of the words of two titles
_LONGEST_FIELD = 40  # words
_LONGEST_CELL = 6


def _word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_NUMBER_WORDS = _word_set(
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand million billion "
    "first second third fourth fifth sixth seventh eighth ninth tenth half"
)
_OPENERS = _word_set(
    "the an this that these those it its he she they we you his her their our your there here and but or so yet "
    "however also still then now thus therefore meanwhile moreover although though while when if as because since "
    "in on at by for from with to of after before many most some all each every what how why"
)
_NEGATIONS = _word_set("not no never t 不 未 无 非 没")
_OUTCOMES = _word_set(
    "granted denied refused allowed dismissed approved rejected upheld affirmed reversed overturned accepted "
    "guilty innocent acquitted convicted passed failed"
)
_CHINESE_OUTCOME = re.compile("准予|准许|批准|同意|支持|维持|驳回|撤销|拒绝|不予|通过|否决")
_SURNAMES = frozenset(
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭何林罗高郑梁谢宋唐许韩邓冯曹彭曾肖田董潘袁蔡蒋余于杜叶程魏苏吕丁任卢姚沈钟姜崔谭陆范汪"
    "廖石金韦贾夏付方邹熊白孟秦邱侯江尹薛闫段雷龙黎史陶贺毛郝顾龚邵万覃武钱戴严欧莫孔向常汤康易乔赖文施洪辛柯庄甲乙丙"
)
_CHINESE_BODY = re.compile(
    ".{0,6}?(?:公司|集团|银行|法院|大学|学院|医院|先生|女士|同志)|.{0,2}?[省市县区镇乡村局厂路街某]"
)
_MID_SENTENCE = re.compile(r"[a-z,] ([^\W\d_a-z][^\W\d_]+)")
_AMENDMENT = re.compile(r"\b(?:amended|amendment|revised|repealed)\b|修正|修订|修改|废止|修訂|廢止", re.I)
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)|[〇○零一二三四五六七八九]{4}年")
_TITLE_PARTS = re.compile(r"\s[-–—·»]\s|[|｜]|(?<=[\u3400-\u9fff])[-—_]+")
_HAN = re.compile("[\u3400-\u9fff]")
_LABEL = re.compile(r"([^:：]{1,30})[:：]\s*\S")


class Change(Enum):
    """What a difference between two texts amounts to."""

    REWORDING = 0
    POSSIBLE_FACT = 1  # many a Chinese rewording looks like this
    PROBABLE_FACT = 2
    NUMBER = 3
    FACT = 4


class Wording(NamedTuple):
    """One side of a difference: its words as written and folded, and the folded text on either side."""

    words: list[str]
    folded: list[str]
    before: str = ""
    after: str = ""


class Vocabulary:
    """How a page uses its words, read only if a difference calls for it."""

    def __init__(self, title: str, text: str) -> None:
        self.title, self.text = title, text

    @cached_property
    def title_words(self) -> set[str]:
        return set(folded(words_of(self.title)))

    @cached_property
    def written(self) -> set[str]:
        return set(words_of(self.text))

    @cached_property
    def words(self) -> set[str]:
        return set(folded(list(self.written)))

    @cached_property
    def names(self) -> set[str]:
        """Identifiers, and words that have a capital even in the middle of a sentence and never lack it."""
        proper = {word for word in _MID_SENTENCE.findall(self.text) if word.lower() not in self.written}
        return proper | {word for word in self.written if "_" in word}


def facts_differ(overlap: Overlap, our_title: str, their_title: str) -> bool:
    """Whether two texts that share most of their words say different things with the rest."""
    ours, theirs = Vocabulary(our_title, overlap.ours.text), Vocabulary(their_title, overlap.theirs.text)
    counts: Counter[Change] = Counter()
    swaps: Counter[tuple[str, str]] = Counter()
    numbers_kept = False
    for our_wording, their_wording in _differences(overlap):
        change = _judge(our_wording, their_wording, ours, theirs)
        if change is Change.NUMBER:
            # Rows that all look alike can be paired wrongly. Then every number is still there, in its order.
            numbers_kept = numbers_kept or _keeps_numbers(overlap.ours.folded, overlap.theirs.folded)
            change = Change.PROBABLE_FACT if numbers_kept else Change.FACT
        if change is Change.FACT:
            return True
        counts[change] += 1
        swaps["".join(our_wording.folded), "".join(their_wording.folded)] += 1
    doubts = counts[Change.PROBABLE_FACT] + sum(
        n for swap, n in swaps.items() if n > 1 and _renames(*swap, ours, theirs)
    )
    possible, rewordings = counts[Change.POSSIBLE_FACT], counts[Change.REWORDING]
    if possible and (rewordings < _FEW_REWORDINGS or possible > rewordings):
        return True
    return doubts * _REWORDINGS_PER_DOUBT > rewordings + possible


def is_amended(overlap: Overlap) -> bool:
    """Whether one text tells of an amendment in a year that the other's notes of amendment lack."""
    ours, theirs = (
        {year for line in side.lines if _AMENDMENT.search(line.text) for year in _YEAR.findall(line.text)}
        for side in (overlap.ours, overlap.theirs)
    )
    our_years, their_years = (
        {year for line in side.lines for year in _YEAR.findall(line.text)} for side in (overlap.ours, overlap.theirs)
    )
    return bool(ours - their_years or theirs - our_years)


def title_parts(title: str) -> list[str]:
    """A title cut at the marks that set off the name of a site or a section."""
    return [part.strip() for part in _TITLE_PARTS.split(title)]


def headlines(ours: str, theirs: str) -> tuple[str, str] | None:
    """The parts in which two titles differ, or None if that is only the name of the site."""
    our_parts, their_parts = title_parts(ours), title_parts(theirs)
    our_terms, their_terms = ([tokenize(part) for part in parts] for parts in (our_parts, their_parts))
    our_own = [part for part, terms in zip(our_parts, our_terms, strict=True) if terms not in their_terms]
    their_own = [part for part, terms in zip(their_parts, their_terms, strict=True) if terms not in our_terms]
    if not our_own or not their_own:
        return None
    if our_terms[0] == their_terms[0] and len(our_parts[0]) > max(map(len, our_own + their_own)):
        return None
    return max(our_own, key=len), max(their_own, key=len)


def titles_differ(ours: str, theirs: str) -> bool:
    """Whether two titles are one but for a number or a name, as those of two notices in a series are."""
    if ours == theirs:
        return False
    our_words, their_words = folded(words_of(ours)), folded(words_of(theirs))
    our_plain, their_plain = ({word for word in words if not _is_number(word)} for words in (our_words, their_words))
    in_one_series = len(our_plain & their_plain) >= _SERIES_SHARE * max(len(our_plain), len(their_plain))
    if in_one_series and not _keeps_numbers(our_words, their_words):
        return True
    our_part, their_part = map(words_of, headlines(ours, theirs) or ("", ""))
    our_rest, their_rest = _trimmed(our_part, their_part)
    changed = max(len(our_rest.words), len(their_rest.words))
    if not our_rest.words or not their_rest.words or changed > len(our_part) - len(our_rest.words):
        return False
    return (
        _numbers_differ(our_rest.folded, their_rest.folded)
        or (changed <= 2 and all(_capitalised(rest.words) == rest.words for rest in (our_rest, their_rest)))
        or (changed <= 4 and _is_chinese_name(our_rest) and _is_chinese_name(their_rest))
    )


def _differences(overlap: Overlap) -> Iterator[tuple[Wording, Wording]]:
    ours, theirs = overlap.ours, overlap.theirs
    for our_span, their_span in overlap.changes():
        yield _wording(ours.words, ours.folded, our_span), _wording(theirs.words, theirs.folded, their_span)
    # The lines of a form are often too short to align. They are paired by label, shape or position.
    fields = {key: line for line in theirs.unaligned_lines() for key in _field_keys(line)}
    for line in ours.unaligned_lines():
        if other := next((fields[key] for key in _field_keys(line) if key in fields), None):
            yield _trimmed(line.words, other.words)


def _wording(words: list[str], plain: list[str], span: Span) -> Wording:
    start, end = span
    before, after = "".join(plain[max(0, start - 2) : start]), "".join(plain[end : end + 8])
    return Wording(words[start:end], plain[start:end], before, after)


def _trimmed(ours: list[str], theirs: list[str]) -> tuple[Wording, Wording]:
    """Two lines, less the words that both begin and end with."""
    our_folded, their_folded = folded(ours), folded(theirs)
    start = _common_start(our_folded, their_folded)
    tail = _common_start(our_folded[start:][::-1], their_folded[start:][::-1])
    return _wording(ours, our_folded, Span(start, len(ours) - tail)), _wording(
        theirs, their_folded, Span(start, len(theirs) - tail)
    )


def _common_start(ours: list[str], theirs: list[str]) -> int:
    unequal = (place for place, (our, their) in enumerate(zip(ours, theirs, strict=False)) if our != their)
    return next(unequal, min(len(ours), len(theirs)))


def _field_keys(line: Line) -> Iterator[tuple[str, object]]:
    words = line.words
    if len(words) > _LONGEST_FIELD:
        return
    if label := _LABEL.match(line.text):
        yield "label", label[1]
    shape = tuple(dict.fromkeys("#" if _is_number(w) else "N" if w[0].isupper() else w for w in words))
    if shape != ("N",):
        yield "shape", shape
    if len(words) <= _LONGEST_CELL * (1 if line.text.isascii() else 3):
        yield from (("first", words[0]), ("last", words[-1]))
        if line.before is not None and line.after is not None:
            yield "between", (line.before, line.after)


def _judge(ours: Wording, theirs: Wording, our_use: Vocabulary, their_use: Vocabulary) -> Change:
    if "".join(ours.folded) == "".join(theirs.folded):  # broken by a line's end or a hyphen
        return Change.REWORDING
    if _numbers_differ(ours.folded, theirs.folded):
        return Change.NUMBER
    gone = [word for word, plain in zip(ours.words, ours.folded, strict=True) if plain not in theirs.folded]
    come = [word for word, plain in zip(theirs.words, theirs.folded, strict=True) if plain not in ours.folded]
    if not gone and not come:
        return Change.PROBABLE_FACT if _names_in(ours) != _names_in(theirs) else Change.REWORDING
    if not gone or not come:
        return _judge_insertion(ours if gone else theirs, folded(gone or come))
    our_capitals, their_capitals = _capitalised(gone), _capitalised(come)
    if our_capitals and their_capitals and not _HAN.search("".join(gone + come)):
        certain = our_use.names.intersection(our_capitals) and their_use.names.intersection(their_capitals)
        return Change.FACT if certain else Change.PROBABLE_FACT
    gone, come = folded(gone), folded(come)
    our_subjects = {word for word in gone if _is_subject(word, our_use, their_use)}
    their_subjects = {word for word in come if _is_subject(word, their_use, our_use)}
    if our_subjects and their_subjects:
        certain = our_subjects - their_use.words and their_subjects - our_use.words
        return Change.FACT if certain else Change.PROBABLE_FACT
    doubtful = any(
        not kind.isdisjoint(gone) and not kind.isdisjoint(come) for kind in (_NUMBER_WORDS, _OUTCOMES)
    ) or all(
        _CHINESE_OUTCOME.search(side.before[-1:] + "".join(side.folded) + side.after[:1]) for side in (ours, theirs)
    )
    if doubtful:
        return Change.PROBABLE_FACT
    if _is_chinese_name(ours) and _is_chinese_name(theirs):
        is_new = not their_use.words.issuperset(gone) and not our_use.words.issuperset(come)
        return Change.PROBABLE_FACT if is_new else Change.POSSIBLE_FACT
    return Change.REWORDING


def _judge_insertion(wording: Wording, added: list[str]) -> Change:
    """A word or two slipped in can deny a sentence, or turn 二十 into 二十五 or "5" into "5 million"."""
    if len(added) > 2:
        return Change.REWORDING
    beside_number = wording.before[-1:].isnumeric() or wording.after[:1].isnumeric()
    extends_number = beside_number and all(w in _NUMBER_WORDS or (w.isnumeric() and not w.isdigit()) for w in added)
    denies = not _NEGATIONS.isdisjoint(added) and len(wording.words) <= 2
    return Change.PROBABLE_FACT if extends_number or denies else Change.REWORDING


def _is_number(word: str) -> bool:
    return word[:1].isnumeric() and word[-1].isnumeric()


def _numbers(words: list[str]) -> list[str]:
    return [word.replace(",", "").lstrip("0") for word in words if _is_number(word)]


def _numbers_differ(ours: list[str], theirs: list[str]) -> bool:
    our_numbers, their_numbers = _numbers(ours), _numbers(theirs)
    return bool(our_numbers and their_numbers) and our_numbers != their_numbers


def _keeps_numbers(ours: list[str], theirs: list[str]) -> bool:
    fewer, more = sorted((_numbers(ours), _numbers(theirs)), key=len)
    remaining = iter(more)
    return all(number in remaining for number in fewer)


def _capitalised(words: list[str]) -> list[str]:
    """Words written as names are: with a capital, or as an identifier."""
    return [word for word in words if "_" in word or (word != word.lower() and word.lower() not in _OPENERS)]


def _names_in(wording: Wording) -> list[str]:
    """In their order: it matters who pays whom."""
    return folded(_capitalised(wording.words)) + [word for word in wording.folded if word in _SURNAMES]


def _is_subject(word: str, page: Vocabulary, other: Vocabulary) -> bool:
    """Whether a word is in its page's title and not in the other's, as the function that a manual page describes."""
    return len(word) > 1 and word in page.title_words and word not in other.title_words


def _is_chinese_name(wording: Wording) -> bool:
    """Whether characters lie in what looks like the name of a person, a place or an organisation."""
    changed = "".join(wording.folded)
    if changed.isascii():
        return False
    return not _SURNAMES.isdisjoint(wording.before + changed[:1]) or bool(
        _CHINESE_BODY.match(changed[-1] + wording.after) or _CHINESE_BODY.search(changed)
    )


def _renames(old: str, new: str, ours: Vocabulary, theirs: Vocabulary) -> bool:
    """Whether a Chinese word gives way to another throughout. That script has no capitals to mark a name."""
    return not (old.isascii() or new.isascii()) and old not in theirs.text and new not in ours.text
