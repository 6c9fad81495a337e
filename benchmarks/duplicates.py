"""How often each kind of reprint is found, and each kind of look-alike left alone, in English and Chinese.

    uv run python benchmarks/duplicates.py DATA_FOLDER

The pairs are constructed around real articles, wrapped in different templates and read by the extractor.
"""

import argparse
import random
import re
import textwrap
from html import escape

from corpora import read

from dedup.local import find_duplicates
from extractor import analyse

TEMPLATES = [
    "<nav><a href=/>Home</a> <a href=/a>News</a></nav><article><h1>{title}</h1>{body}</article><footer>Legal</footer>",
    "<div id=top><a href=/>Start</a></div><div class=text><h2>{title}</h2>{body}</div><div><a href=/b>More</a></div>",
]
PHRASES = {
    "English": {
        "names": ["Maria Okafor", "John Weber", "Priya Nair", "Tom Lindqvist", "Acme Holdings", "Borealis Shipping"],
        "party": "The applicant, {}, was heard in person and has received a copy of this decision.",
        "date": "This notice takes effect on {} June 2021 and is to be displayed at the entrance.",
        "field": "Licence holder: {}",
        "signed": "{} June 2021",
        "outcomes": ["The application is granted with costs.", "The application is refused with costs."],
        "amended": "As amended by the decision of 12 May 2019.",
        "credits": ["By {name}", "Published {n} March 2024", "{n} comments", "Copyright 20{n} {name}"],
        "plugs": [
            "Sign up for our newsletter to get stories like this one in your inbox every morning.",
            "The writer covers business and science for this paper, and lives by the sea with two dogs.",
        ],
        "notice": "Notice no. {} of the licensing office",
    },
    "Chinese": {
        "names": ["王建国", "李秀英", "陈志强", "赵敏", "华泰贸易有限公司", "恒信物流有限公司"],
        "party": "申请人{}到庭参加诉讼，并已收到本决定书的副本。",
        "date": "本通知自2021年6月{}日起施行，并在入口处张贴。",
        "field": "持证人：{}",
        "signed": "2021年6月{}日",
        "outcomes": ["经审查，本院决定准予上述申请，即日生效。", "经审查，本院决定驳回上述申请，即日生效。"],
        "amended": "（根据2019年5月12日的决定修正）",
        "credits": ["作者：{name}", "发布时间：2024-03-{n} 浏览次数：{n}", "责任编辑：{name}"],
        "plugs": [
            "欢迎关注我们的公众号，每天早晨都可以收到为您精心挑选的更多精彩文章和独家评论。",
            "本文仅代表作者本人观点，转载的目的在于传递更多信息，如有侵权请及时与本站联系删除。",
        ],
        "notice": "许可办公室第{}号公告",
    },
}  # fmt: skip


class Pairs:
    """Makes two versions of a story. Each method returns their paragraphs, and may add their titles."""

    def __init__(self, language, stories, rng):
        self.phrases, self.stories, self.rng = PHRASES[language], stories, rng
        self.space = " " if language == "English" else ""

    def other(self, story):
        return self.rng.choice([other for other in self.stories if other is not story])

    def words(self, paragraph):
        return paragraph.split() if self.space else re.findall(r"[\u4e00-\u9fff]{1,2}|[^\u4e00-\u9fff]+", paragraph)

    def plain(self, word):
        return word.isalpha() and word == word.lower() and not any(map(str.isnumeric, word))

    def edit(self, story, rate):
        """Drop words, add words and replace words, with the words of another story."""
        stock = [word for word in self.words(" ".join(self.other(story))) if self.plain(word)] or ["also"]

        def changed(word):
            new = self.rng.choice(stock)
            return (
                self.rng.choice([[], [word, new], [new]]) if self.plain(word) and self.rng.random() < rate else [word]
            )

        return [self.space.join(new for word in self.words(paragraph) for new in changed(word)) for paragraph in story]

    def dress(self, story, plug):
        fill = {"name": self.rng.choice(self.phrases["names"]), "n": self.rng.randrange(10, 29)}
        credits = [line.format(**fill) for line in self.phrases["credits"]]
        return [*credits[:2], *story, plug, *credits[2:]]

    def filled(self, story, phrase, values, place):
        return [
            [*story[:place], self.phrases[phrase].format(value), *story[place:]] for value in self.rng.sample(values, 2)
        ]

    def copy_with_other_credits(self, story):
        return [self.dress(story, plug) for plug in self.phrases["plugs"]]

    def copy_with_a_few_edits(self, story):
        return story, self.edit(story, 0.005)

    def copy_with_many_edits(self, story):
        return story, self.edit(story, 0.05)

    def copy_reordered(self, story):
        return story, self.rng.sample(story, len(story))

    def copy_with_paragraphs_joined(self, story):
        return story, [self.space.join(story[n : n + 3]) for n in range(0, len(story), 3)]

    def copy_with_lines_wrapped(self, story):
        return story, [line for paragraph in story for line in textwrap.wrap(paragraph, 72 if self.space else 36)]

    def copy_with_sentences_cut(self, story):
        sentences = (re.split(r"(?<=\. )|(?<=。)", paragraph) for paragraph in story)
        return story, ["".join(part for part in parts if self.rng.random() > 0.15) for parts in sentences]

    def copy_of_scattered_paragraphs(self, story):
        return story, [story[n] for n in sorted(self.rng.sample(range(len(story)), len(story) // 2))]

    def copy_of_an_edited_half(self, story):
        return story, self.edit(story[: len(story) // 2 + 1], 0.03)

    def different_name_in_a_sentence(self, story):
        return self.filled(story, "party", self.phrases["names"], 2)

    def different_name_in_a_field(self, story):
        return self.filled(story, "field", self.phrases["names"], 1)

    def different_date_in_a_sentence(self, story):
        return self.filled(story, "date", range(1, 29), 3)

    def different_date_under_the_text(self, story):
        return self.filled(story, "signed", range(1, 29), len(story))

    def different_date_and_edits(self, story):
        first, second = self.filled(story, "date", range(1, 29), 3)
        return first, self.edit(second, 0.02)

    def different_outcome(self, story):
        return [[*story, outcome] for outcome in self.phrases["outcomes"]]

    def different_amendment(self, story):
        return story, [story[0], self.phrases["amended"], *story[1:]]

    def different_number_in_the_title(self, story):
        return story, story, *(self.phrases["notice"].format(n) for n in self.rng.sample(range(1, 99), 2))

    def different_story_that_quotes(self, story):
        other = self.other(story)
        return story, [*other[:3], max(story, key=len), *other[3:]]

    def different_news_above_long_boilerplate(self, story):
        return [*self.other(story)[:2], *story], [*self.other(story)[-2:], *story]


def stories_in(texts):
    stories = ([line for line in text.split("\n") if len(line) > 40][:30] for text in texts)
    return list({story[0][:30]: story for story in stories if len(story) >= 8}.values())


def merged(versions, titles):
    pages = []
    for template, paragraphs, title in zip(TEMPLATES, versions, titles, strict=True):
        body = template.format(title=escape(title), body="".join(f"<p>{escape(line)}</p>" for line in paragraphs))
        pages.append((template, analyse(f"<meta charset=utf-8><title>{escape(title)}</title>{body}".encode())))
    return bool(find_duplicates(pages))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", help="holds wcxb.jsonl.xz and fudan.jsonl.xz")
    parser.add_argument("--stories", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    rng = random.Random(arguments.seed)
    corpora = {
        "English": stories_in(r["gold"] for r in read(arguments.folder, "wcxb") if r["label"] == "article"),
        "Chinese": stories_in(r["text"] for r in read(arguments.folder, "fudan")),
    }
    print(f"{'share judged rightly':42}", *corpora)
    for kind in (name for name in vars(Pairs) if name.startswith(("copy", "different"))):
        shares = []
        for language, stories in corpora.items():
            pairs, right = Pairs(language, stories, rng), 0
            for story in rng.sample(stories, arguments.stories):
                first, second, *titles = getattr(pairs, kind)(story)
                titles = titles or [pairs.other(story)[n][:40] for n in (0, 1)]
                right += merged((first, second), titles) == kind.startswith("copy")
            shares.append(f"{right / arguments.stories:7.2f}")
        print(f"{kind.replace('_', ' '):42}", *shares, flush=True)


if __name__ == "__main__":
    main()
