"""Find the subtopics of a crawl or a folder, without labels."""

import argparse
from pathlib import Path

from crawler.commands._one_crawl import named_crawl
from crawler.errors import UsageError
from crawler.output import add_format_option, print_record, print_records


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME|FOLDER", help="a folder of pages if there is one, or else a crawl")
    parser.add_argument("--crawl", action="store_true", help="mean the crawl, though a folder has its name")
    parser.add_argument("--clusters", type=int, metavar="N", help="default: as many as the pages suggest, up to 20")
    parser.add_argument("--similarity", choices=["cosine", "jaccard", "dice"], default="cosine", help="default: cosine")
    add_format_option(parser)


def run(arguments: argparse.Namespace) -> int:
    from crawler.labelling.clusters import cluster_crawl, cluster_sources

    if Path(arguments.name).is_dir() and not arguments.crawl:
        clusters = cluster_sources([arguments.name], arguments.clusters, arguments.similarity)
    elif Path(arguments.name).name != arguments.name:
        raise UsageError(f"{arguments.name} is not a folder")
    else:
        with named_crawl(arguments) as crawl:
            clusters = cluster_crawl(crawl, arguments.clusters, arguments.similarity)
    if arguments.format == "table":
        for cluster in clusters:
            typical = [{"title": page["title"][:60], "source": page["source"]} for page in cluster["typical"]]
            print_record(cluster | {"pages": None, "typical": typical}, "table")
            print()
    elif arguments.format == "csv":  # a cell cannot hold thousands of addresses
        rows = ({"source": page, "cluster": c["cluster"], "terms": c["terms"]} for c in clusters for page in c["pages"])
        print_records(rows, "csv")
    else:
        print_records(clusters, arguments.format)
    return 0
