"""Made-up stories in English-like and Chinese-like text, and the ways in which the web repeats them."""

import random
from html import escape

from dedup.fingerprint import StoredText

_rng = random.Random(0)
VOCABULARY = {
    "en": ["".join(_rng.choices("bcdfglmnprstaeiou", k=_rng.randint(3, 9))) for _ in range(3000)],
    "zh": [character for character in map(chr, range(0x5400, 0x5800)) if not character.isnumeric()],
}
LANGUAGES = list(VOCABULARY)
_SPACE = {"en": " ", "zh": ""}


def story(seed, language="en", paragraphs=10):
    rng = random.Random(f"{seed} {language}")
    words = (rng.choices(VOCABULARY[language], k=rng.randint(50, 90)) for _ in range(paragraphs))
    return [_SPACE[language].join(paragraph) + "." for paragraph in words]


def edited(paragraphs, language="en", rate=0.04):
    rng = random.Random(paragraphs[0])
    words = (paragraph.split() if language == "en" else paragraph for paragraph in paragraphs)
    return [
        _SPACE[language].join(rng.choice(VOCABULARY[language]) if rng.random() < rate else word for word in paragraph)
        for paragraph in words
    ]


def text(paragraphs, title="A story", canonical=None):
    return StoredText(title, "\n".join(paragraphs), canonical)


def html(paragraphs, title="A story", links=()):
    body = "".join(f"<p>{escape(paragraph)}</p>" for paragraph in paragraphs)
    menu = "".join(f'<a href="{link}">more</a> ' for link in links)
    return f"<meta charset=utf-8><title>{title}</title><nav>{menu}</nav><article><h1>{title}</h1>{body}</article>"
