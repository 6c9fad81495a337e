"""Three webs of labelled public pages, and topics to look for in them. The keywords are model-written."""

import random
import re
import zlib
from collections import defaultdict
from html import escape, unescape
from typing import NamedTuple
from urllib.parse import quote, unquote, urlsplit

from corpora import read
from loopback import host, relink

_HREF = re.compile(r'href="(http://127[^"#]*)')


class Task(NamedTuple):
    name: str
    pages: dict  # markup by URL
    seeds: list
    relevant: set
    keywords: str = ""
    examples: tuple = ()  # markup
    counter_examples: tuple = ()


# The subjects that count as relevant, the entry point, the keywords. No setting was chosen on the "fresh" ones.
ENCYCLOPEDIA = {
    "standard": [
        ("Business_Studies", "United_States", "economics, business, market, currency, company, trade"),
        ("Music People.Performers_and_composers", "Germany", "music, composer, instrument, song, band"),
        ("Mathematics", "Greece", "mathematics, theorem, algebra, geometry, number"),
        ("Science.Biology.Birds", "Australia", "bird, plumage, nest, feather"),
        ("IT", "Japan", "computer, software, internet, programming"),
        ("Science.Biology.Health_and_medicine", "Africa", "medicine, disease, health, treatment, patient"),
    ],
    "fresh": [
        ("Science.Biology.Plants", "Peru", "plant, flower, tree, leaves, seed"),
        ("Science.Physics.General Science.Physics.Electricity", "Norway", "physics, energy, particle, quantum, force"),
        ("Design_and_Technology.Architecture", "Egypt", "architecture, building, architect, cathedral, tower"),
        ("Everyday_life.Films Everyday_life.Television Everyday_life.Cartoons", "Ireland", "film, television, episode"),
        ("Science.Biology.Insects", "Madagascar", "insect, reptile, fish, frog, shark"),
        ("People.Writers Language_and_literature.Novels", "Sweden", "novel, writer, poet, literature, fiction"),
    ],
}
PORTALS = {
    "standard": [
        ("economy", "经济，金融，市场，企业"),
        ("law", "法律，法院，司法，犯罪"),
        ("sports", "体育，运动员，比赛，训练"),
    ],
    "fresh": [
        ("medical", "医生，患者，治疗，卫生"),
        ("military", "国防，导弹，军事，战争"),
        ("art", "文艺，小说，诗歌，作家"),
    ],
}
# The university, the label, and where in the other universities' pages the examples start.
UNIVERSITIES = {
    "standard": [("cornell", "course", 0), ("cornell", "faculty", 0)]
    + [("texas", label, 0) for label in ("course", "faculty", "student")],
    "fresh": [("cornell", "student", 2000), ("cornell", "faculty", 2000)]
    + [("texas", label, 2000) for label in ("course", "faculty", "project")],
}
SECTIONS = {
    "agriculture": "三农", "art": "文艺", "computer": "信息技术", "economy": "财经", "education": "校园",
    "environment": "生态", "history": "文史", "law": "法治", "medical": "健康", "military": "军情",
    "space": "航空航天", "sports": "体坛", "transport": "出行",
}  # fmt: skip


def encyclopedia(folder, topics):
    """Wikispeedia's text and links over 50 hosts. A link sits on the first mention of its target."""
    records = read(folder, "wikispeedia")
    urls = {record["id"]: f"{host(_number(record['id']) % 50 + 1)}/wiki/{record['id']}" for record in records}
    pages = {urls[record["id"]]: _article(record, urls) for record in records}
    for subjects, seed, keywords in ENCYCLOPEDIA[topics]:
        wanted = tuple(subjects.split())
        relevant = {urls[r["id"]] for r in records if any(subject.startswith(wanted) for subject in r["subjects"])}
        yield _task(wanted[0], pages, [urls[seed]], relevant, keywords)


def portals(folder, topics, by_section=True):
    """Three constructed news sites around the Fudan articles, with paged lists, empty archives and comment pages."""
    records, pages, urls = read(folder, "fudan"), {}, {}
    for n in range(3):
        mine = records[n::3]
        urls |= {r["id"]: f"{host(n + 1)}/art/{2020 + _number(r['id']) % 7}/{_number(r['id'])}.html" for r in mine}
        pages |= _portal(mine, urls, host(n + 1), by_section)
    for label, keywords in PORTALS[topics]:
        relevant = {urls[record["id"]] for record in records if record["label"] == label}
        yield _task(label, pages, [host(n) + "/" for n in (1, 2, 3)], relevant, keywords)


def mixed_portals(folder, topics):
    """The same, but every list mixes all subjects, so that being listed together says nothing."""
    return portals(folder, topics, by_section=False)


def universities(folder, topics):
    """WebKB's real pages and links. The topic is 20 examples and 40 counter-examples from other universities."""
    everything = read(folder, "webkb")
    others = sorted((record for record in everything if record["university"] == "misc"), key=lambda r: r["id"])
    for university, label, start in UNIVERSITIES[topics]:
        records = [record for record in everything if record["university"] == university]
        names = sorted({urlsplit(record["url"]).hostname for record in records})
        local = {}
        for record in records:
            parts = urlsplit(record["url"])
            local[_address(record["url"])] = host(names.index(parts.hostname) + 1) + unquote(parts.path or "/")
        pages, labelled = {}, defaultdict(list)
        for record in records:
            url = local[_address(record["url"])]
            pages[url] = relink(record["html"], record["url"], lambda link, local=local: local.get(_address(link)))
            labelled[record["label"]].append(url)
        examples = [record["html"] for record in others[start:] if record["label"] == label][:20]
        counter = [record["html"] for record in others[start:] if record["label"] != label][:40]
        yield _task(f"{university} {label}", pages, labelled["department"], set(labelled[label]), "", examples, counter)


WEBS = {web.__name__: web for web in (encyclopedia, portals, universities, mixed_portals)}


def _task(name, pages, seeds, relevant, *topic):
    """Only the pages that can be reached count."""
    reached, queue = set(seeds), list(seeds)
    for url in queue:
        found = {unquote(unescape(link)) for link in _HREF.findall(pages[url])}
        found = {link for link in found if link in pages} - reached
        reached |= found
        queue += found
    return Task(name, pages, seeds, relevant & reached, *topic)


def _number(key):
    return zlib.crc32(key.encode())


def _address(url):
    parts = urlsplit(url)
    return (parts.hostname or "") + unquote(re.sub(r"(index\.html?)?$", "", parts.path)).rstrip("/")


def _article(record, urls):
    text, spans, leftover = escape(record["text"]), [], []
    lowered = text.lower() if len(text.lower()) == len(text) else text
    for name in sorted(set(record["links"]) & urls.keys(), key=lambda name: (-len(name), name)):
        label = escape(re.sub(r" \(.*", "", name.replace("_", " ")))
        start = lowered.find(" " + label.lower()) + 1
        end, tag = start + len(label), f'<a href="{quote(urls[name], safe=":/")}">'
        if start and all(end <= first or last <= start for first, last, _ in spans):
            spans.append((start, end, tag))
        else:
            leftover.append(f"<li>{tag}{label}</a></li>")
    for start, end, tag in sorted(spans, reverse=True):
        text = f"{text[:start]}{tag}{text[start:end]}</a>{text[end:]}"
    title, body = escape(record["id"].replace("_", " ")), text.replace("\n", "</p>\n<p>")
    return (
        f"<!doctype html><html lang=en><head><title>{title}</title></head><body><main><h1>{title}</h1>"
        f"<p>{body}</p><h2>See also</h2><ul>{''.join(leftover)}</ul></main></body></html>"
    )


def _portal(records, urls, origin, by_section):
    pages, sections, labels = {}, defaultdict(list), list(SECTIONS)
    for record in records:
        sections[record["label"] if by_section else labels[_number(record["id"]) % len(labels)]].append(record)
    columns = {label: f"{origin}/col/{n}" for n, label in enumerate(labels, 101)}
    menu = "".join(f'<li><a href="{columns[label]}/index.html">{SECTIONS[label]}</a></li>' for label in labels)

    def items(chosen):
        return "".join(f'<li><a href="{urls[r["id"]]}">{escape(r["text"][:24])}</a></li>' for r in chosen)

    def add(url, title, content):
        popular = items(random.Random(url.removeprefix(origin)).sample(records, 4))
        pages[url] = (
            f'<html><head><title>{escape(title)}_示例网</title></head><body><div class="top"><ul>{menu}</ul></div>'
            f'<div class="wrap"><div class="l">{content}</div><div class="r"><h3>热点排行</h3><ul>{popular}</ul></div>'
            f'</div><div class="ft">版权所有 未经许可不得转载 <a href="{origin}/archive/1.html">往期回顾</a></div>'
        )

    add(origin + "/", "首页", f"<ul>{items(records[:12])}</ul>")
    for n in range(1, 201):
        earlier = f'<a href="{origin}/archive/{n % 200 + 1}.html">上一期</a>'
        add(f"{origin}/archive/{n}.html", f"第{n}期", f"<p>本期暂无内容</p>{earlier}")
    for label, members in sections.items():
        lists = [f"{columns[label]}/index{f'_{n}' if n else ''}.html" for n in range(-(-len(members) // 12))]
        for n, url in enumerate(lists):
            onward = f'<a href="{lists[n + 1]}">下一页</a>' if n + 1 < len(lists) else ""
            listed = items(members[12 * n : 12 * n + 12])
            add(url, SECTIONS[label], f'<ul class="list">{listed}</ul><div class="pg">{onward}</div>')
    for record in records:
        title, comments = record["text"][:24], f"{origin}/comment/{_number(record['id'])}.html"
        body = "".join(f"<p>{escape(paragraph)}</p>" for paragraph in record["text"].split("\n"))
        head = f'<h1>{escape(title)}</h1><div class="info">来源：示例网</div>'
        add(urls[record["id"]], title, f'{head}<div class="txt">{body}</div><a href="{comments}">我要评论</a>')
        add(comments, "评论", "<form><textarea></textarea><button>提交</button></form><p>暂无评论</p>")
    return pages
