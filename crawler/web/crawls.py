"""REST: starting, watching and steering crawls."""

from typing import Any

from fastapi import APIRouter, HTTPException, Response

from crawler.crawl import Crawl
from crawler.errors import UsageError
from crawler.operations import status, steer
from crawler.operations.pattern import navigation_pattern
from crawler.operations.register import register
from crawler.operations.watch import activity
from crawler.records import Status
from crawler.store.crawls import CrawlStore, crawl_names
from crawler.web.orders import Change, Order
from crawler.web.service import Named, Served, Service, reply

MOST_RUNNING = 16

router = APIRouter(prefix="/api/crawls", tags=["crawls"])


@router.get("", response_model=list[Status])
def list_crawls(service: Served) -> Response:
    crawls = (Crawl.load(service.servers, name) for name in crawl_names(service.servers.database))
    return reply([service.work.noted(status.overview(crawl)) for crawl in crawls])


@router.post("", response_model=Status, status_code=201)
def start_crawl(order: Order, service: Served) -> Response:
    store = CrawlStore(service.servers.database, order.name)
    changes, seeds = service.permissions.read(order)
    if not seeds:
        raise UsageError("a new crawl needs an entry point: give at least one URL to start from")
    with service.registering:
        if store.exists():
            raise HTTPException(409, f"there is a crawl named '{order.name}' already; choose another name")
        return reply(_register(service, order.name, order, changes, seeds), 201)


@router.get("/{name}", response_model=Status)
def show_crawl(crawl: Named, service: Served, brief: bool = False) -> Response:
    """Unless `brief`, which is quicker, it also has its failures by reason and what it has learned."""
    return reply(({} if brief else status.details(crawl)) | _described(crawl, service))


@router.patch("/{name}", response_model=Status)
def change_crawl(change: Change, crawl: Named, service: Served) -> Response:
    """Changes its topic or its budget, or adds entry points, and reopens it."""
    changes, seeds = service.permissions.read(change, crawl)
    with service.registering:
        return reply(_register(service, crawl.name, change, changes, seeds))


@router.delete("/{name}", status_code=204)
def delete_crawl(crawl: Named, service: Served) -> None:
    """Removes it with all its pages."""
    service.work.stop(crawl.name)
    steer.delete(crawl)


@router.post("/{name}/pause", response_model=Status)
def pause_crawl(crawl: Named, service: Served) -> Response:
    service.work.pause(crawl)
    return reply(_described(crawl, service))


@router.post("/{name}/resume", response_model=Status)
def resume_crawl(crawl: Named, service: Served) -> Response:
    """Also puts workers on it, if it has none."""
    _check_room(service, crawl.name)
    service.work.resume(crawl, service.workers)
    return reply(_described(crawl, service))


@router.get("/{name}/activity", response_model=dict[str, Any])
def show_activity(crawl: Named, service: Served) -> Response:
    """Its harvest curve, sites and workers, and the number of pages that are still being indexed."""
    service.index_soon(crawl)
    return reply(activity(crawl))


@router.get("/{name}/pattern", response_model=dict[str, Any])
def show_pattern(crawl: Named) -> Response:
    """The navigation pattern that a structure-driven crawl has learned."""
    return reply(navigation_pattern(crawl))


def _register(service: Service, name: str, order: Change, changes: dict[str, Any], seeds: list[str]) -> dict[str, Any]:
    if order.start:
        _check_room(service, name)
    crawl = register(service.servers, name, changes, seeds, trusted=service.permissions.private, refresh=order.refresh)
    if order.start:
        service.work.resume(crawl, service.workers)
    return _described(crawl, service)


def _check_room(service: Service, name: str) -> None:
    if len(set(service.work.names) - {name}) >= MOST_RUNNING:
        raise HTTPException(429, f"this server runs up to {MOST_RUNNING} crawls at once; pause one first")


def _described(crawl: Crawl, service: Service) -> dict[str, Any]:
    """Of the options it shows only these few: headers may hold secrets."""
    overview, options = service.work.noted(status.overview(crawl)), crawl.options
    failure = service.work.failure_of(crawl)
    goal = {"keywords": list(options.keywords), "topics": list(options.topics), "like": options.like}
    kind = "structure" if options.is_structural else "topic" if options.has_topic else "site"
    return overview | {"max_pages": options.max_pages, "failure": failure, "kind": kind, "goal": goal}
