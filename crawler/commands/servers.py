"""Start, show or stop the local Redis and MongoDB."""

import argparse

from crawler.output import add_format_option, print_record


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", choices=["start", "status", "stop"])
    add_format_option(parser)


def run(arguments: argparse.Namespace) -> int:
    from crawler.servers.local import LocalServers

    servers = LocalServers()
    if arguments.action == "start":
        servers.start()
    elif arguments.action == "stop":
        servers.stop()
    print_record(servers.status(), arguments.format)
    return 0
