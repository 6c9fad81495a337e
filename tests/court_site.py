"""A made-up legal portal: rulings in paged lists under their courts, among news, judges' profiles and a forum."""

import random
import zlib
from dataclasses import dataclass, field

from local_web import prose

COURTS = ["Supreme Court", "Appeal Court", "Labour Court", "Tax Court"]
SUBJECTS = ["The landlord ended the lease and the tenant withheld the rent.", "The patent claims a new invention."]


@dataclass
class CourtSite:
    rulings: int = 60
    others: int = 90
    per_page: int = 5
    opaque: bool = False
    one_template: bool = False
    """Rulings, news and profiles differ in nothing but the lists that they are in."""
    numbered_pager: bool = False
    routes: dict = field(default_factory=dict)

    def __post_init__(self):
        self._news, self._judges, self._threads = self.others * 6 // 10, self.others // 10, self.others * 3 // 10
        self._add_rulings()
        self._add_others()
        self._page("/", "Legal portal", f"<h2>Latest</h2>{self._list([f'/news/{n}.html' for n in range(4)], 'latest')}")
        self._page("/about.html", "About", '<address>1 Main Street</address><form><fieldset><legend>Write</legend>'
                   '<textarea></textarea><button>Send</button></fieldset></form>')  # fmt: skip

    def path(self, name):
        return f"/show?id={zlib.crc32(name.encode())}" if self.opaque and name != "/" else name

    def ruling(self, number):
        return self.path(self._ruling_name(number))

    @property
    def targets(self):
        return {self.ruling(number) for number in range(self.rulings)}

    def record(self, number):
        return {
            "Date": f"2024-{number % 12 + 1:02}-{number % 28 + 1:02}",
            "Court": COURTS[number % 4],
            "案号": f"民终{number}号",
        }

    def _ruling_name(self, number):
        return f"/case/{2020 + number % 5}/{number}.html"

    def _add_rulings(self):
        self._page("/rulings/", "Rulings", self._list([f"/court/{n}/" for n in range(len(COURTS))], "courts"))
        for index, court in enumerate(COURTS):
            newest_first = [self._ruling_name(number) for number in range(index, self.rulings, len(COURTS))][::-1]
            self._paged(f"/court/{index}/", court, newest_first, "docket")
        for number in range(self.rulings):
            name, record, rng = self._ruling_name(number), self.record(number), random.Random(number)
            if self.one_template:
                self._story(name)
                continue
            facts = f"<tr><th>Court</th><td>{record['Court']}</td></tr><tr><th>Language</th><td>English</td></tr>"
            judge = self._link(f"/judge/{rng.randrange(self._judges)}.html")
            dissent = f'<div class="dissent"><h2>Dissent</h2><p>{prose(name + "d", 30)}</p></div>' * (number % 3 == 0)
            heading = f"Ruling {number}"
            self._page(name, heading, (
                f'<div class="ruling"><p class="meta"><b>Date:</b> {record["Date"]} '
                f'<span>案号：{record["案号"]}</span></p>'
                f'<table class="facts">{facts}</table><div class="reasons"><p>{SUBJECTS[number % 2] * 4}</p>'
                f"<p>{prose(name, 60)}</p><p>Heard by {judge}</p></div>{dissent}</div>"))  # fmt: skip

    def _add_others(self):
        for section, count in (("news", self._news), ("judge", self._judges), ("forum", self._threads)):
            self._paged(f"/{section}/", section.title(), [f"/{section}/{n}.html" for n in range(count)], "items")
        for number in range(self._news):
            self._story(f"/news/{number}.html")
        for number in range(self._judges):
            if self.one_template:
                self._story(f"/judge/{number}.html")
                continue
            profile = f'<dl class="profile"><dt>Born</dt><dd>{1950 + number % 30}</dd></dl><p>{prose(number, 40)}</p>'
            self._page(f"/judge/{number}.html", f"Judge {number}", profile)
        for number in range(self._threads):
            posts = "".join(f'<div class="post"><p>{prose(number * 3 + n, 20)}</p></div>' for n in range(3))
            cited = self._link(self._ruling_name(number % min(self.rulings, 40))) * (number % 5 == 0)
            self._page(f"/forum/{number}.html", f"Thread {number}", f"{posts}<blockquote>{cited}</blockquote>")

    def _story(self, name):
        related = [f"/news/{n}.html" for n in random.Random(name).sample(range(self._news), 3)]
        self._page(name, prose(name, 4), f"<article><p>{prose(name, 80)}</p></article>{self._list(related, 'related')}")

    def _paged(self, first, title, names, kind):
        chunks = [names[start : start + self.per_page] for start in range(0, len(names), self.per_page)]
        pages = [first, *(f"{first}?page={n}" for n in range(2, len(chunks) + 1))]
        for at, chunk in enumerate(chunks):
            near = range(max(0, at - 2), min(len(pages), at + 3))
            numbers = "".join(self._link(pages[n], n + 1) for n in near if n != at)
            following = "".join(self._link(page, "Next") for page in pages[at + 1 : at + 2])
            pager = f'<div class="pager">{numbers if self.numbered_pager else following}</div>'
            self._page(pages[at], title, self._list(chunk, kind) + pager)

    def _link(self, name, text=None):
        return f'<a href="{self.path(name)}">{text or prose(name, 3)}</a>'

    def _list(self, names, kind):
        return f'<ul class="{kind}">{"".join(f"<li>{self._link(name)}</li>" for name in names)}</ul>'

    def _page(self, name, title, content):
        sections = {"/": "Home", "/rulings/": "Rulings", "/news/": "News", "/judge/": "Judges", "/forum/": "Forum"}
        menu = "".join(f"<li>{self._link(*section)}</li>" for section in sections.items())
        self.routes[self.path(name)] = (
            f'<!doctype html><html><head><meta charset="utf-8"><title>{title}</title></head><body>'
            f'<header><ul class="menu">{menu}</ul></header><main><h1>{title}</h1>{content}</main>'
            f"<footer>{self._link('/about.html', 'About')}</footer></body></html>"
        )
