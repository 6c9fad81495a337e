"""The flow view on phone-style list pages, constructed from Fudan's texts with off-topic menus and teasers.

A page's headline and items are clauses of texts of its label. Its teasers all come from one other label.
Training and test pages draw on different texts, and the markup says nothing of the label.
"""

import argparse
import random
import re
from collections import defaultdict
from itertools import islice

from corpora import read, split

from classifier.pages.estimators import PageClassifier
from classifier.pages.views import VIEWS
from extractor import analyse

MENU = "首页 历史 财经 艺术 体育 农业 航天 电脑 军事 环保 健康 教育 交通 法律 视频 图片".split()  # noqa: SIM905
LISTS = (
    ("<ul>{}</ul>", '<li><a href="{href}">{title}</a><span>{date}</span></li>'),
    ("<div>{}</div>", '<div class="card"><a href="{href}"><img src="p.jpg"><h3>{title}</h3></a><i>{date}</i></div>'),
    ("<section>{}</section>", '<a class="row" href="{href}"><p>{title}</p><em>{date}</em></a>'),
)
TEASERS = (
    "<aside><h4>热门推荐</h4>{}</aside>",
    '<div class="recommend"><b>猜你喜欢</b>{}</div>',
    "<div><b>大家都在看</b>{}</div>",
)


def list_pages(records, repeats, chance):
    """With `repeats`, that many pages of each label, drawing clauses freely. Otherwise each clause is used once."""
    clauses = defaultdict(list)
    for record in records:
        clauses[record["label"]] += re.findall(r"(?<=[。，；\n])[\u4e00-\u9fff、]{14,30}(?=[。，；])", record["text"])
    for label, own in sorted(clauses.items()):
        sizes = [chance.randint(11, 21) for _ in range(repeats or len(own) // 21)]
        unused = iter(chance.sample(own, len(own)))
        for size in sizes:
            texts = chance.sample(own, size) if repeats else list(islice(unused, size))
            html = markup(texts[0], texts[1:], clauses[chance.choice(sorted(set(clauses) - {label}))], chance)
            yield analyse(html.encode(), "", "text/html; charset=utf-8"), label


def markup(headline, titles, off_topic, chance):
    def href():
        return f"/{chance.randrange(10**6)}.html"

    def links(texts, count, form):
        return "".join(form.format(f'<a href="{href()}">{text}</a>') for text in chance.sample(texts, count))

    frame, item = chance.choice(LISTS)
    items = "".join(item.format(href=href(), title=t, date=f"2024-05-{28 - n:02}") for n, t in enumerate(titles))
    above, below = (chance.choice(TEASERS).format(links(off_topic, chance.randint(3, 8), "<p>{}</p>")) for _ in "ab")
    return (
        '<html><head><meta name="viewport" content="width=device-width"><title>手机资讯网</title></head><body>'
        f"<div>{links(MENU, 8, '{} ')}</div>{above}<div><h2>{headline}</h2>{frame.format(items)}</div>"
        f"{below}<div>{links(MENU, 5, '{} ')}</div></body></html>"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", help="the folder that holds fudan.jsonl.xz")
    parts = split(read(parser.parse_args().data, "fudan"))
    for name, repeats in (("each clause once", (0, 0)), ("equal labels, clauses repeated", (100, 50))):
        chance = random.Random(0)
        train, test = (list(zip(*list_pages(*part, chance), strict=True)) for part in zip(parts, repeats, strict=True))
        print(f"{name}: {len(train[0])} pages to train on, {len(test[0])} to score")
        for views in (["whole text"], [view for view in VIEWS if view != "flow"], ["flow"], VIEWS):
            print(f"  {', '.join(views)}: {PageClassifier(views).fit(*train).score(*test):.3f}")


if __name__ == "__main__":
    main()
