"""Shows or shrinks the local cache."""

import argparse

import cooker
from cooker.cli import arguments
from cooker.cli.output import count, print_json
from cooker.sdk import shown


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "action", choices=("stats", "prune", "clear"), help="show the cache's size, shrink it to its limit, or empty it"
    )
    arguments.add_config(parser)
    parser.add_argument(
        "--limit", metavar="SIZE", help="the size to prune to, such as 500MB; default: the config's cache_limit"
    )
    parser.add_argument("--json", action="store_true", help="print JSON on standard output")


def run(options: argparse.Namespace) -> int:
    config = arguments.config_of(options)
    if options.action != "stats":
        cooker.prune_cache(config, (options.limit or config.cache_limit) if options.action == "prune" else 0)
    stats, folder = cooker.cache_stats(config), shown(config.cache or "")
    if options.json:
        print_json({"folder": folder, "entries": stats.entries, "bytes": stats.bytes, "limit": config.cache_limit})
    else:
        print(f"{folder}: {count(stats.entries, 'result')}, {stats.bytes:,} of at most {config.cache_limit:,} bytes")
    return 0
