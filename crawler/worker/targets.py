"""From a page's hrefs to canonical URLs in scope. A site repeats its hrefs, so each is resolved only once."""

from crawler import limits
from crawler.fetch.addresses import is_private
from crawler.scope import Scope
from dedup.urls import canonical_url, host_of, origin_of
from extractor import Page

_REMEMBERED = 100_000
_NOWHERE = ("", False)


class Targets:
    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._scope_size = len(scope)
        self._known: dict[str, dict[str, tuple[str, bool]]] = {}  # by origin or folder, then by href
        self._private: dict[str, bool] = {}
        self._count = 0

    def of_page(self, page: Page) -> tuple[list[str], dict[str, list[int]]]:
        """All the page's targets, and those that may be followed with their positions among its links."""
        if self._count > _REMEMBERED or self._scope_size != len(self._scope):
            self._known, self._private, self._count, self._scope_size = {}, {}, 0, len(self._scope)
        base = canonical_url(page.base) or page.url
        in_origin = self._known.setdefault(origin_of(base), {})
        in_folder = self._known.setdefault(base.partition("?")[0].rpartition("/")[0] + "/", {})
        self._count += 1
        followable: dict[str, list[int]] = {}
        others: dict[str, None] = {}
        for position, written in enumerate(page.hrefs[: limits.LINKS_PER_PAGE]):
            href = written.partition("#")[0]
            if not href:
                continue
            known = in_origin if href.startswith(("/", "https://", "http://")) else in_folder
            url, may_follow = known.get(href) or self._resolve(href, base, known)
            if not may_follow:
                others[url] = None
            elif url in followable:
                followable[url].append(position)
            else:
                followable[url] = [position]
        followable.pop(page.url, None)
        others.pop("", None)
        return [*followable, *others], followable

    def may_follow(self, url: str) -> bool:
        return self._scope.objection(url) is None and not self.is_forbidden(url)

    def is_forbidden(self, url: str) -> bool:
        """Whether the host is a private address on its face. Names are checked when they are resolved."""
        host = host_of(url)
        if host not in self._private:
            self._private[host] = is_private(host)
        return self._private[host] and not self._scope.may_be_private(host)

    def _resolve(self, href: str, base: str, known: dict[str, tuple[str, bool]]) -> tuple[str, bool]:
        url = canonical_url(href, base)
        target = (url, self.may_follow(url)) if url else _NOWHERE
        if href[0] > " " and href[0] != "?":  # otherwise it may depend on the whole base
            known[href] = target
            self._count += 1
        return target
