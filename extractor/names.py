"""People's names, in bylines and in fields that should hold one."""

import re

_WORD = r"[A-ZÀ-ÞĂȘȚŠŽČŁ][\w'’.-]*"
_PERSON = rf"{_WORD}(?: (?:(?:van|von|de|der|da|di|la|al) )*{_WORD}){{0,3}}"
_PEOPLE = rf"{_PERSON}(?:(?:,? and | & |, (?={_WORD} {_WORD})){_PERSON}){{0,5}}"
_LEAD = r"(?:(?:[Ww]ritten|[Pp]osted|[Pp]ublished|[Aa]uthored|[Ss]tory|[Ww]ords) [Bb]y:?|WRITTEN BY:?|Auth?ors?:)"
_BYLINE = re.compile(rf"(?:{_LEAD}|(?:^|(?<=[|•·\d]))\W{{0,2}}(?:[Bb]y|BY):?) ?({_PEOPLE})")
_LEAD_ALONE = re.compile(rf"{_LEAD}|[Bb]y:?|BY|Author|作者[:：]?")
_CHINESE_BYLINE = re.compile(
    r"(?:(?:作者|撰稿人?|撰文)\s?[:：/丨|]|(?<!\w)文\s?[/丨|]|[记記]者[:： ])\s?"
    r"((?:(?!来源|來源|时间|发布|编辑|责任|日期|浏览|点击|报道)[\w·、]){2,20})"
)
_LETTERS_OF_BYLINES = re.compile("[Bb][yY]|Aut|者|撰|文")
# Words that follow a name in a byline without any punctuation.
_AFTER_NAME = re.compile(
    r"(?:,? |(?<=[a-z]))(?:Updated|Published|Posted|Last|Reviewed|Edited|On|Share|Follow"
    r"|(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.?(?= \d))\b.*"
)
_NO_NAME = re.compile(r"(?i)https?:|www\.|[@<{]|^(?:admin\w*|authors?|unknown|null|none|default|佚名|未知|\W*|\d+)$")
_TWO_WORDS = re.compile(rf"(?=\S+ ){_PEOPLE}|[\u4e00-\u9fff]{{2,4}}")
_LABEL = re.compile(r"(?i)\b(?:about|author|share|table|read|posts?|by|updated|published|follow|written|view)\b|作者")


def plausible_name(text: str, strict: bool = False) -> str | None:
    """The text as a name, unless it is a placeholder or an address. If `strict`, it must also look like a person's."""
    name = re.sub(r"^[Bb]y:? ", "", text)
    if len(name) > 120 or _NO_NAME.search(name):
        return None
    return None if strict and (_LABEL.search(name) or not _TWO_WORDS.fullmatch(name)) else name


def author_in_byline(line: str, following: str) -> str | None:
    """The author that a line names. Its lead, such as "Written by", may stand alone before the following line."""
    if not _LETTERS_OF_BYLINES.search(line):
        return None
    if _LEAD_ALONE.fullmatch(line):
        line = f"作者：{following}" if "作" in line else f"By {following}"
    match = _BYLINE.search(_AFTER_NAME.sub("", line)) or _BYLINE.search(line) or _CHINESE_BYLINE.search(line)
    return plausible_name(match[1].rstrip(".")) if match else None
