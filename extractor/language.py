"""A page's language. Templates often declare English whatever they hold, so clear evidence in the text wins."""

import re
from collections import Counter

_SAMPLE = 400
_DECLARED = re.compile(r"\s*([a-z]{2,3})(?![a-z])")
# Each script with the language that it most often means, then others that a page may declare.
_SCRIPTS = {
    "\u3040-\u30ff": "ja",
    "\uac00-\ud7af": "ko",
    "\u4e00-\u9fff": "zh ja yue",
    "\u0400-\u04ff": "ru uk bg sr be kk mk mn ky tg tt",
    "\u0600-\u06ff": "ar fa ur ug ps ku",
    "\u0370-\u03ff": "el",
    "\u0590-\u05ff": "he yi",
    "\u0900-\u097f": "hi mr ne sa",
    "\u0e00-\u0e7f": "th",
}
_SCRIPT_RUNS = [(re.compile(f"[{letters}]+"), languages.split()) for letters, languages in _SCRIPTS.items()]
_BEYOND_LATIN = re.compile("[\u0370-\u1dff\u3040-\ud7af]")
_COMMON_WORDS = {
    "en": "the and of to that with for this are from you it be by which",
    "ro": "și şi în cu pentru este să care din sau pe fost sunt nu",
    "de": "der die und das nicht mit ist von zu ein eine für auf sich",
    "fr": "les et des est une pour dans du qui pas sur au avec sont",
    "es": "el los las y del por para es su al como más pero",
    "it": "il di che è per della gli sono non dei nel anche delle",
    "pt": "não uma os em são com dos mais pelo pela foi ao você",
    "nl": "het een van dat niet op voor zijn met ook wordt aan",
}
_LANGUAGE_OF_WORD = {word: language for language, words in _COMMON_WORDS.items() for word in words.split()}


def language_of(text: str, declared: str) -> str | None:
    """The primary subtag of the text's language, given what the page declares."""
    match = _DECLARED.match(declared.lower())
    claim = match[1] if match else None
    middle = max(_SAMPLE, len(text) // 2)
    sample = f"{text[:_SAMPLE]} {text[middle : middle + _SAMPLE]}"
    if not sample.isascii() and _BEYOND_LATIN.search(sample):
        for runs, languages in _SCRIPT_RUNS:
            if sum(map(len, runs.findall(sample))) > len(sample) / 10:
                return claim if claim in languages else languages[0]
    if claim not in (None, "en") or (claim and sample.count(" the ") > 1):
        return claim
    words = sample.lower().split()
    if len(text) > _SAMPLE:  # the piece of a word at a cut may look like a word of another language
        words = text[:_SAMPLE].lower().split()[:-1] + text[middle : middle + _SAMPLE].lower().split()[1:-1]
    votes = Counter(filter(None, map(_LANGUAGE_OF_WORD.get, words)))
    for language, count in votes.most_common(1):
        if not claim or count >= 5 + 2 * votes[claim]:
            return language
    return claim
