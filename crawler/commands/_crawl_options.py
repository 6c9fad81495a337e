"""The options that `crawl` and `seed` share."""

import argparse
from pathlib import Path
from typing import Any

from crawler.errors import UsageError
from crawler.limits import MOST_WORKERS


def add_crawl_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME")
    where = parser.add_argument_group("entry points (pages, sitemaps or feeds)").add_argument
    where("--seed", action="append", default=[], metavar="URL")
    where("--seeds", action="append", default=[], metavar="FILE", help="a list, or a CSV or .xlsx table of URLs")

    what = parser.add_argument_group("what to find", argument_default=argparse.SUPPRESS).add_argument
    what("--keywords", action="append", metavar="TEXT", help="words or phrases, separated by commas")
    what("--example", dest="examples", action="append", metavar="SOURCE", help="a relevant file, folder or URL")
    what("--counter-example", dest="counter_examples", action="append", metavar="SOURCE", help="an irrelevant one")
    what("--topic", metavar="FILE|NAME", help="options as TOML, or a shipped topic such as law")
    what("--model", metavar="MODEL", help="label pages with a model from 'topichound train'")
    what("--keep", action="append", metavar="LABEL", help="treat this label of the model as the topic")
    what("--embeddings", metavar="MODEL", help="read links' text with a sentence-embedding model: hub name or folder")
    what("--like", action="append", metavar="URL", help="find the pages built like this one")
    what("--pattern", metavar="FILE", help="follow a navigation pattern from 'topichound pattern'")
    what("--min-score", type=float, metavar="X", help="keep pages that score at least X, from 0 to 1")

    bound = parser.add_argument_group("bounds", argument_default=argparse.SUPPRESS).add_argument
    bound("--max-pages", type=int, metavar="N", help="page requests over all workers; 0: no limit (default: 10000)")
    bound("--max-pages-per-site", type=int, metavar="N")
    bound("--max-depth", type=int, metavar="N", help="links away from an entry point")
    bound("--include", action="append", metavar="RE", help="follow only URLs that match")
    bound("--exclude", action="append", metavar="RE", help="follow no URL that matches")
    bound("--stay-on-site", action=argparse.BooleanOptionalAction, help="only the entry points' sites and their PDFs")

    fresh = parser.add_argument_group("staying fresh and small").add_argument
    fresh("--refresh", action="store_true", help="revisit the stored pages, to find new and changed ones")
    fresh("--every", default=argparse.SUPPRESS, metavar="DURATION", help="keep refreshing, such as every 6h; 0: stop")
    fresh(
        "--queue-memory",
        type=float,
        default=argparse.SUPPRESS,
        metavar="MB",
        help="Redis's memory for queued links; the lowest then wait in MongoDB (default: 512)",
    )

    how = parser.add_argument_group("manners and safety", argument_default=argparse.SUPPRESS).add_argument
    how("--delay", type=float, metavar="SECONDS", help="least time between requests to one host (default: 1)")
    how("--allow-private", action=argparse.BooleanOptionalAction, help="follow links to private addresses")
    how("--user-agent", metavar="TEXT", help="add a way to reach you; robots.txt is read for its first word")
    how("--header", dest="headers", action="append", metavar="'NAME: VALUE'", help="an extra request header")


def add_workers_option(parser: argparse.ArgumentParser) -> None:
    def count(text: str) -> int:
        if not text.isdecimal() or not 1 <= int(text) <= MOST_WORKERS:
            raise argparse.ArgumentTypeError(f"expected a whole number from 1 to {MOST_WORKERS}")
        return int(text)

    parser.add_argument("--workers", type=count, default=1, metavar="N", help="processes on this machine (default: 1)")


def read_crawl_options(arguments: argparse.Namespace) -> tuple[dict[str, Any], list[str]]:
    """The options that were given, over those of the topic file, and the entry points."""
    from crawler.options import CrawlOptions
    from crawler.seed_lists import entry_url, read_seed_list
    from crawler.topic_file import read_topic, with_contents

    changes, seeds = read_topic(arguments.topic) if "topic" in arguments else ({}, [])
    given = {field: getattr(arguments, field) for field in CrawlOptions.__struct_fields__ if field in arguments}
    if "keywords" in given:
        given["keywords"] = ",".join(given["keywords"])
    if "headers" in given:
        given["headers"] = dict(map(_header, given["headers"]))
    seeds += [*arguments.seed, *(url for file in arguments.seeds for url in read_seed_list(Path(file)))]
    return changes | with_contents(given), [entry_url(seed) for seed in seeds]


def _header(text: str) -> tuple[str, str]:
    name, colon, value = text.partition(":")
    if not colon:
        raise UsageError("--header: expected 'NAME: VALUE'")
    return name.strip(), value.strip()
