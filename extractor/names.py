"""People's names, in bylines and in fields that should hold one."""

import re
from itertools import pairwise

from extractor.dates import find_date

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
_POSTER = re.compile(r"(?:(?:Post|Posted|Started) by|Thread starter) (\S+)")
_SIGN_OF_BYLINE = re.compile("By|by|BY|Aut|starter|者|撰|文")
# Words that follow a name in a byline without any punctuation.
_AFTER_NAME = re.compile(
    r"(?:,? |(?<=[a-z]))(?:Updated|Published|Posted|Last|Reviewed|Edited|On|In|Share|Follow"
    r"|(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.?(?= \d))\b.*"
)
_NO_NAME = re.compile(
    r"(?i)https?:|www\.|[@<{]|\.\w+\.\w+\."
    r"|^(?:admin\w*|authors?|unknown|null|undefined|webmaster|none|default|佚名|未知|\W*|\d+)$"
)
_SURNAMES = (
    "王李张張刘劉陈陳杨楊黄黃赵趙吴吳周徐孙孫马馬朱胡郭何林高罗羅郑鄭梁谢謝宋唐许許韩韓邓鄧冯馮曹彭曾肖萧蕭田董潘袁蔡蒋蔣"
    "余于杜叶葉程魏苏蘇吕呂丁任卢盧姚沈钟鍾姜崔谭譚陆陸范汪廖石金韦贾賈夏付傅方邹熊白孟秦邱侯江尹薛闫段雷龙黎史陶贺毛郝顾"
    "龚邵万钱严戴莫孔向汤常温康施文牛樊葛邢安齐易乔伍庞颜倪庄聂章鲁岳翟殷詹申欧耿兰焦俞左柳甘祝包宁尚符舒阮柯纪梅童凌洪"
)
_TWO_WORDS = re.compile(rf"(?=\S+ ){_PEOPLE}|[{_SURNAMES}][\u4e00-\u9fff]{{1,2}}")
_LABEL = re.compile(r"(?i)\b(?:about|author|share|table|read|posts?|by|updated|published|follow|written|view)\b|作者")


def plausible_name(text: str, strict: bool = False) -> str | None:
    """The text as a name, unless it is a placeholder or an address. If `strict`, it must also look like a person's."""
    name = re.sub(r"^[Bb]y:? ", "", text)
    if len(name) > 120 or _NO_NAME.search(name):
        return None
    return None if strict and (_LABEL.search(name) or not _TWO_WORDS.fullmatch(name)) else name


def author_in_byline(lines: list[str]) -> str | None:
    """The first author that these lines name. A lead, such as "Written by", may stand alone before the name."""
    for line, following in pairwise([*lines, ""]):
        if not _SIGN_OF_BYLINE.search(line):
            continue
        if _LEAD_ALONE.fullmatch(line):
            line = f"作者：{following}" if "作" in line else f"By {following}"
        match = _BYLINE.search(_AFTER_NAME.sub("", line)) or _POSTER.search(line) or _CHINESE_BYLINE.search(line)
        if match and (name := plausible_name(match[1].rstrip(".,"))):
            return name
    return None


def name_beside_date(lines: list[str]) -> str | None:
    """A name that has no lead, but stands just before a date."""
    for before, line in pairwise(["", *lines]):
        if len(line) < 70 and find_date(line):
            lead = _AFTER_NAME.sub("", line).partition("|")[0].strip(" ,·•-–—/")
            return plausible_name(lead, strict=True) or plausible_name(before, strict=True)
    return None
