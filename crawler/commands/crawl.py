"""Register a crawl and run workers until it ends. Run again, it resumes."""

import argparse

from crawler.commands._crawl_options import add_crawl_options, add_workers_option, read_crawl_options
from crawler.errors import UsageError


def configure(parser: argparse.ArgumentParser) -> None:
    add_crawl_options(parser)
    add_workers_option(parser)


def run(arguments: argparse.Namespace) -> int:
    from crawler.operations.launching import launched
    from crawler.servers.local import server_urls

    changes, seeds = read_crawl_options(arguments)
    # Local servers and the workers start while this process does its own imports.
    server_urls(wait=False)
    with launched([arguments.name], arguments.workers) as ready:
        from crawler.commands._running import crawl_to_the_end
        from crawler.operations.register import register
        from crawler.operations.steer import resume
        from crawler.servers.connections import connected
        from crawler.store.crawls import CrawlStore

        with connected() as servers:
            name = arguments.name
            is_known = CrawlStore(servers.database, name).exists() or servers.redis.exists(f"{name}:start_urls")
            if not seeds and not is_known:
                raise UsageError(f"'{name}' is a new crawl, so it needs an entry point: --seed URL or --seeds FILE")
            crawl = register(servers, name, changes, seeds, refresh=arguments.refresh)
            resume(crawl)
            crawl_to_the_end(servers, crawl, arguments.workers, ready)
    return 0
