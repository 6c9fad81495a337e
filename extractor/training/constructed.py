"""Made-up pages of the kinds that the labelled corpus lacks: Chinese portals, forums and notice lists, table
layouts, early home pages and generated manuals. Their text is noise with the lengths and punctuation of prose."""

from collections.abc import Callable, Iterator
from random import Random

_BOX_CLASSES = ("box", "mod", "wrap", "left", "right", "w1000", "col", "area", "part", "clearfix", "inner", "bd")


def constructed_pages(count: int, seed: int) -> Iterator[tuple[str, str, str]]:
    """Markup, main text and kind: article, forum, notices, home_page or manual."""
    random = Random(seed)
    kinds = [_Writer.article] * 5 + [_Writer.forum] * 2 + [_Writer.notices, _Writer.home_page, _Writer.manual]
    for n in range(count):
        kind = kinds[n % len(kinds)]
        writer = _Writer(random, chinese=random.random() < (0.2 if kind in kinds[-2:] else 0.85))
        body = kind(writer)
        title = random.choice([writer.title, f"{writer.title} - {writer.site}", f"{writer.title}_{writer.site}"])
        yield f"<title>{title}</title><body>{body}", "\n".join(writer.gold), kind.__name__


class _Writer:
    def __init__(self, random: Random, chinese: bool) -> None:
        self.random, self.chinese = random, chinese
        self.gold: list[str] = []
        self.title, self.site = self.words(4, 14), self.words(1, 3)
        self.telling = random.choice([0.1, 0.5, 0.9])
        self.tables = self.chance(0.15)

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def maybe(self, probability: float, markup: str) -> str:
        return markup if self.chance(probability) else ""

    def several(self, least: int, most: int, make: Callable[[], str], between: str = "") -> str:
        # Small numbers are the likelier.
        return between.join(make() for _ in range(least + int((most - least + 1) * self.random.random() ** 2)))

    def words(self, least: int, most: int) -> str:
        count = self.random.randint(least, most)
        if self.chinese:
            return "".join(chr(self.random.randint(0x4E00, 0x9FA5)) for _ in range(2 * count))
        return " ".join("".join(self.random.choices("etaoinshrdlu", k=self.random.randint(2, 8))) for _ in range(count))

    def date(self) -> str:
        return f"20{self.random.randint(10, 25)}-{self.random.randint(1, 12):02}-{self.random.randint(1, 28):02}"

    def prose(self, most: int = 5) -> str:
        def clause() -> str:
            return self.maybe(0.15, f"{self.random.randint(1, 3000)} ") + self.words(3, 11)

        comma, stop = ("，", "。") if self.chinese else (", ", ". ")
        return self.several(1, most, lambda: self.several(1, 4, clause, comma) + stop)

    def main(self, text: str) -> str:
        self.gold.append(text)
        return text

    def link(self, least: int = 1, most: int = 2) -> str:
        return f'<a href="/">{self.words(least, most)}</a>'

    def box(self, classes: str, inside: str) -> str:
        name = self.random.choice(classes.split() if classes and self.chance(self.telling) else _BOX_CLASSES)
        if self.tables:
            return f"<table><tr><td>{inside}</td></tr></table>"
        return f'<div class="{name}">{inside}</div>'

    def menu(self) -> str:
        if self.chance(0.5):
            return self.box("nav menu", self.several(4, 20, self.link, self.random.choice([" ", " | "])))
        return self.box("nav menu", f"<ul>{self.several(5, 30, lambda: f'<li>{self.link()}</li>')}</ul>")

    def teasers(self) -> str:
        dated, summed_up = self.chance(0.4), self.chance(0.3)
        form = self.random.choice(["{}", "{}", "<h3>{}</h3>", '<div class="item"><img><p class="title">{}</p></div>'])

        def item() -> str:
            summary = f"<p>{self.prose(2)}</p>" if summed_up else ""
            return f"<li>{form.format(self.link(4, 14))} {self.date() if dated else ''}{summary}</li>"

        heading = self.box("title", self.words(2, 2)) if self.chance(0.5) else f"<h3>{self.words(2, 2)}</h3>"
        return self.box(
            "related hot list", f"{heading}<ul>{self.several(4, self.random.choice([10, 15, 50]), item)}</ul>"
        )

    def site_page(self, content: str) -> str:
        crumbs = self.box("crumb location", f"{self.words(0, 2)} {self.several(2, 4, self.link, ' &gt; ')}")
        about = self.maybe(0.3, self.box("info intro", f"<p>{self.words(1, 3)}</p><p>{self.prose(2)}</p>"))
        columns = [self.box("main", content), self.box("side", about + self.several(0, 4, self.teasers))]
        notice = self.random.choice(["版权所有", "Copyright ©", "ICP"] if self.chinese else ["Copyright", "©"])
        small_print = self.several(0, 4, lambda: f"<p>{self.words(3, 14)} {self.random.getrandbits(30)}</p>")
        footer = self.box("footer", f"{self.menu()}<p>{notice} {self.date()} {self.words(2, 8)}</p>{small_print}")
        dialog = self.maybe(0.3, self.box("login pop", self.several(2, 8, lambda: f"<p>{self.words(1, 8)}<input></p>")))
        header = self.box("header", self.several(1, 3, self.menu))
        middle = self.box("", "".join(columns[:: self.random.choice([1, 1, -1])]))
        return header + self.maybe(0.7, crumbs) + middle + footer + dialog

    def headline(self) -> str:
        forms = [f"<h1>{self.title}</h1>"] * 3 + [f"<h2>{self.title}</h2>", self.box("title", self.title)]
        return self.random.choice(forms)

    def hidden(self) -> str:
        lines = self.several(1, 6, lambda: f"<p>{self.words(1, 14)}{self.maybe(0.3, '<input>')}</p>")
        return f'<div style="display:none">{lines}</div>'

    def article(self) -> str:
        form = self.random.choice(["<p>{}</p>"] * 4 + ["{}<br><br>", "<div>{}</div>", "<section><p>{}</p></section>"])
        short, most = self.random.choice([0.05, 0.2, 0.5]), self.random.choice([1, 3, 5])

        def cells() -> str:
            return "".join(f"<td>{self.main(self.words(1, 3))}</td>" for _ in range(4))

        def paragraph() -> str:
            if self.chance(0.02):
                return f"<table>{self.several(3, 15, lambda: f'<tr>{cells()}</tr>')}</table>"
            text = self.words(2, 12) if self.chance(short) else self.prose(most)
            return form.format(self.main(text)) + self.maybe(0.1, "<p><img></p>")

        def comment() -> str:
            return self.box("item", f"<p>{self.link()} {self.date()}</p>{self.prose(2)}")

        text = form.format(self.main(self.prose())) + self.several(1, self.random.choice([4, 12, 40]), paragraph)
        details = [f"{self.date()} 10:30 ", *(f"{self.words(1, 4)} {self.maybe(0.3, self.link())}" for _ in range(2))]
        byline = "".join(f"<p>{detail}</p>" for detail in details) if self.chance(0.3) else "".join(details)
        credit, warning = ("责任编辑：", "免责声明：") if self.chinese else ("©", "Copyright")
        neighbours = self.several(2, 2, lambda: f"<p>{self.words(1, 1)}{self.link(4, 9)}</p>")
        parts = [
            self.headline() + self.box("info source", byline),
            self.box("content article text", text),
            self.maybe(0.5, self.box("", credit + self.words(1, 2))),
            self.maybe(0.3, self.box("", warning + self.prose(2))),
            self.maybe(0.4, self.box("share", self.words(1, 2) + self.several(0, 5, self.link))),
            self.maybe(0.4, self.box("next", neighbours)),
            self.maybe(0.3, self.hidden()),
            self.several(0, 2, self.teasers),
            self.maybe(0.25, self.box("comment", self.several(1, 40, comment))),
        ]
        return self.site_page("".join(parts))

    def forum(self) -> str:
        labels = [self.words(1, 2) for _ in range(self.random.randint(0, 5))]
        posted, tools = self.words(1, 2), self.several(2, 5, self.link, " ")
        style, signed, cards = self.random.getrandbits(32), self.random.choice([0, 0.4]), self.random.choice([0, 1])

        def named(classes: str, inside: str) -> str:
            """A box whose class is the same in every post."""
            fixed = Random(f"{style}{classes}")
            name = fixed.choice(classes.split() if fixed.random() < self.telling else _BOX_CLASSES)
            return f'<div class="{name}">{inside}</div>'

        def line() -> str:
            return self.main(self.words(2, 12) if self.chance(0.5) else self.prose(3))

        def post(most_lines: int) -> str:
            counts = "".join(f"<dt>{label}</dt><dd>{self.random.randint(0, 999)}</dd>" for label in labels)
            user = named("user avatar", f"<p>{self.link()}</p>{self.maybe(cards, self.hidden())}<dl>{counts}</dl>")
            message = self.several(1, most_lines, line, "<br>")
            said = (
                named("info", f"{posted} {self.date()} 10:30")
                + named("message content", f"<table><tr><td>{message}</td></tr></table>" if style % 4 == 1 else message)
                + self.maybe(signed, f'<div class="sign">{self.words(3, 16)}</div>')
                + named("tools", tools)
            )
            row = f"<table><tr><td>{user}</td><td>{said}</td></tr></table>"
            return named("post reply", row if style % 2 else user + said)

        posts = post(self.random.choice([3, 25])) + self.several(1, 20, lambda: post(3))
        return self.site_page(self.headline() + self.box("list", posts) + self.menu())

    def notices(self) -> str:
        form = self.random.choice(["<li>{} {}</li>", "<tr><td>{}</td><td>{}</td></tr>", "<div><h3>{}</h3>{}</div>"])
        summed_up = self.chance(0.3)

        def item() -> str:
            title = f'<a href="/">{self.main(self.words(4, 16))}</a>'
            return form.format(title, self.main(self.date() + (self.prose(2) if summed_up else "")))

        self.title = self.words(1, 3)
        heading, items = self.headline(), self.several(10, 40, item)
        holder = "table" if "<tr>" in form else "ul" if "<li>" in form else "div"
        pager = self.box("pager", self.several(3, 7, self.link, " "))
        content = self.box("main", heading + self.box("list", f"<{holder}>{items}</{holder}>") + pager)
        footer = self.box("footer", f"<p>© {self.words(2, 8)}</p><p>{self.words(3, 12)} {self.date()}</p>")
        return self.box("header", self.menu()) + self.box("", self.maybe(0.5, self.menu()) + content) + footer

    def sections(self, most: int) -> str:
        def entry() -> str:
            text = self.main(self.words(2, 9))
            rest = self.main(self.words(0, 8)) if self.chance(0.4) else ""
            return f'<li><a href="/">{text}</a> {rest}</li>'

        def definition() -> str:
            term = self.random.choice(["{}", '<a href="/">{}</a>']).format(self.main(self.words(1, 5)))
            return f"<dt>{term}</dt><dd><p>{self.main(self.prose(2))}</p></dd>"

        def row() -> str:
            return f"<tr><td>{self.main(self.words(1, 2))}</td><td>{self.main(self.words(1, 9))}</td></tr>"

        parts: list[Callable[[], str]] = [
            lambda: f"<p>{self.main(self.prose())}</p>",
            lambda: f"<p>{self.main(self.prose(2))}</p>",
            lambda: f"<ul>{self.several(2, 14, entry)}</ul>",
            lambda: f"<ol>{self.several(2, 8, lambda: f'<li><p>{self.main(self.prose(2))}</p></li>')}</ol>",
            lambda: f"<dl>{self.several(2, 12, definition)}</dl>",
            lambda: f"<pre>{self.main(self.words(3, 30))}</pre>",
            lambda: f"<table>{self.several(2, 12, row)}</table>",
            lambda: f"<p>{self.several(2, 6, lambda: self.main(self.words(1, 6)), '<br>')}</p>",
        ]

        def section() -> str:
            heading = f"<h2>{self.main(self.words(1, 4))}</h2>"
            return heading + self.several(1, 3, lambda: self.random.choice(parts)())

        heading = f"<h1>{self.main(self.title)}</h1>"
        if self.chance(0.2):  # a source file or a whole text in one block
            tag = self.random.choice(["pre", "pre", "div", "p"])
            return f"{heading}<{tag}>{self.main(self.words(300, 3000))}</{tag}>"
        return heading + self.several(1, most, section)

    def home_page(self) -> str:
        return self.sections(5) + self.maybe(0.5, f"<hr>{self.several(1, 5, self.link, ' | ')}")

    def manual(self) -> str:
        steps = self.box(
            "navheader", f"<table><tr>{self.several(3, 5, lambda: f'<td>{self.link()}</td>')}</tr></table>"
        )
        content = self.box("content section document", self.sections(8))
        return steps + content + self.maybe(0.4, self.box("sidebar", self.menu())) + self.maybe(0.7, steps)
