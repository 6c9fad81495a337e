"""Serves the stories as four sites: a directory, an English paper, a Chinese portal and a site of reprints."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from crawler.demo.stories import CHINESE, ENGLISH, Section, Story, story

_STORIES_PER_SECTION = 12
_STORIES_PER_LIST = 4


class _Handler(BaseHTTPRequestHandler):
    server: "_Host"

    def do_GET(self) -> None:
        page = self.server.pages.get(self.path)
        body = (page or "Not found").encode(self.server.encoding)
        self.send_response(200 if page else 404)
        self.send_header("Content-Type", f"text/html; charset={self.server.encoding}")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass


class _Host(ThreadingHTTPServer):
    """A port of its own stands for a host, since macOS has only one loopback address."""

    request_queue_size = 64

    def __init__(self, encoding: str = "utf-8") -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.encoding = encoding
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.pages: dict[str, str] = {}


@contextmanager
def demo_web() -> Iterator[str]:
    """Serve the web while the block runs, and yield its entry point."""
    hosts = directory, paper, portal, reprints = _Host(), _Host(), _Host("gb18030"), _Host()
    stories = _publish(paper, "The Oakmere Courier", "en", ENGLISH)
    _publish(portal, "青溪新闻网", "zh", CHINESE)
    copies = {f"/copy/{number}": original for number, original in enumerate(stories["law"][:3])}
    reprints.pages = {path: _page("Digest", "en", copy.title, _paragraphs(copy)) for path, copy in copies.items()}
    reprints.pages["/"] = _page("Digest", "en", "Latest", _list({path: copy.title for path, copy in copies.items()}))
    sites = {paper.url: "The Oakmere Courier", portal.url: "青溪新闻网", reprints.url: "Digest"}
    directory.pages["/"] = _page("Directory", "en", "Local news sites", _list(sites))
    with ExitStack() as running:
        for host in hosts:
            threading.Thread(target=host.serve_forever, args=(0.05,), daemon=True).start()
            running.callback(host.server_close)
            running.callback(host.shutdown)
        yield directory.url + "/"


def _publish(host: _Host, site: str, lang: str, sections: Mapping[str, Section]) -> dict[str, list[Story]]:
    menu = _list({f"/{slug}/1": section.name for slug, section in sections.items()})
    host.pages["/"] = _page(site, lang, site, menu)
    published = {}
    for slug, section in sections.items():
        stories = published[slug] = [story(section, lang, f"{lang} {slug} {n}") for n in range(_STORIES_PER_SECTION)]
        paths = [f"/{slug}/story-{n}.html" for n in range(len(stories))]
        for path, item in zip(paths, stories, strict=True):
            host.pages[path] = _page(site, lang, item.title, _paragraphs(item), menu)
        for number, start in enumerate(range(0, len(stories), _STORIES_PER_LIST), 1):
            links = {paths[n]: stories[n].title for n in range(start, start + _STORIES_PER_LIST)}
            if start + _STORIES_PER_LIST < len(stories):
                links[f"/{slug}/{number + 1}"] = "下一页" if lang == "zh" else "Next page"
            host.pages[f"/{slug}/{number}"] = _page(site, lang, section.name, _list(links), menu)
    return published


def _paragraphs(item: Story) -> str:
    return "".join(f"<p>{escape(paragraph)}</p>" for paragraph in item.paragraphs)


def _list(links: Mapping[str, str]) -> str:
    return "<ul>" + "".join(f'<li><a href="{url}">{escape(text)}</a></li>' for url, text in links.items()) + "</ul>"


def _page(site: str, lang: str, title: str, content: str, menu: str = "") -> str:
    return (
        f'<!doctype html><html lang="{lang}"><head><title>{escape(title)} | {site}</title></head><body>'
        f"<nav>{menu}</nav><main><h1>{escape(title)}</h1>{content}</main><footer>© {site}</footer></body></html>"
    )
