"""Dates as pages spell them, in English, Chinese and Romanian, or in digits."""

import re
from datetime import date

_MONTH_NAMES = (
    "january jan ianuarie ian",
    "february feb februarie",
    "march mar martie",
    "april apr aprilie",
    "may mai",
    "june jun iunie iun",
    "july jul iulie iul",
    "august aug",
    "september sep sept septembrie",
    "october oct octombrie",
    "november nov noiembrie",
    "december dec decembrie",
)
_MONTHS = {name: number for number, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_DIGITS = str.maketrans("０１２３４５６７８９／－．〇○零ＯO一二三四五六七八九", "0123456789/-.00000123456789")
_YEAR = r"(?:19|20)\d\d"
_DAY = r"(\d\d?)(?:st|nd|rd|th)?"
_ANY_YEAR = re.compile(r"19|20|２０|１９|年")
_YEAR_FIRST = re.compile(rf"(?<!\d)({_YEAR}) ?[-/.年] ?(\d\d?) ?[-/.月] ?(\d\d?)(?!\d(?!\d:))")
_MONTH_FIRST = re.compile(rf"\b([A-Za-z]{{3,10}})\.? {_DAY},? ?({_YEAR})(?!\d(?!\d?:))")
_DAY_FIRST = re.compile(rf"(?<!\d){_DAY}(?: of|\.)?[ -]([A-Za-z]{{3,10}})[.,]?[ -]({_YEAR})(?!\d(?!\d?:))")
_YEAR_LAST = re.compile(rf"(?<![\d.])(\d\d?)([-/.])(\d\d?)\2({_YEAR})(?!\.?\d)")
_IN_WORDS = re.compile(
    r"([一二][九〇○零ＯO0][〇○零ＯO0一二三四五六七八九]{2})年([一二三四五六七八九十]{1,2})月([一二三四五六七八九十]{1,3})日"
)
_REPUBLIC = re.compile(r"民[國国] ?(\d{2,3}) ?年 ?(\d\d?) ?月 ?(\d\d?)")
_COMPACT = re.compile(rf"({_YEAR})(\d\d)(\d\d)")
_IN_URL = re.compile(rf"[/_t-]({_YEAR})[/-]?(\d\d)[/-]?(\d\d)(?![\da-z])")


def find_date(text: str, day_first: bool = False) -> str | None:
    """The first full date in a short text, in ISO form. `day_first` settles how 03/04/2024 is read.

    >>> find_date("发布时间：2024年3月5日 10:30"), find_date("二〇二四年十二月二十一日"), find_date("Mar. 5th, 2024")
    ('2024-03-05', '2024-12-21', '2024-03-05')
    """
    if not _ANY_YEAR.search(text):
        return None
    if not text.isascii():
        if match := _IN_WORDS.search(text):
            return _iso(match[1].translate(_DIGITS), _number(match[2]), _number(match[3]))
        if match := _REPUBLIC.search(text):
            return _iso(1911 + int(match[1]), match[2], match[3])
        text = re.sub("[０-９／－．]+", lambda wide: wide[0].translate(_DIGITS), text)
    if match := _YEAR_FIRST.search(text) or _COMPACT.fullmatch(text):
        return _iso(*match.groups())
    if (match := _DAY_FIRST.search(text)) and match[2].lower() in _MONTHS:
        return _iso(match[3], _MONTHS[match[2].lower()], match[1])
    if (match := _MONTH_FIRST.search(text)) and match[1].lower() in _MONTHS:
        return _iso(match[3], _MONTHS[match[1].lower()], match[2])
    if match := _YEAR_LAST.search(text):
        month, day = (match[3], match[1]) if day_first or match[2] == "." else (match[1], match[3])
        return _iso(match[4], month, day) or _iso(match[4], day, month)
    return None


def date_in_url(url: str) -> str | None:
    match = _IN_URL.search(url)
    return _iso(*match.groups()) if match else None


def _number(numeral: str) -> int:
    tens, ten, units = numeral.translate(_DIGITS).rpartition("十")
    return 10 * (int(tens) if tens.isdecimal() else len(ten)) + int(units or 0)


def _iso(year: int | str, month: int | str, day: int | str) -> str | None:
    try:
        return date(int(year), int(month), int(day)).isoformat()
    except ValueError:
        return None
