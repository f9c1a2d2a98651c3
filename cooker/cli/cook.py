"""Brings the bundles up to date."""

import argparse
import os
import time
from contextlib import closing
from typing import TYPE_CHECKING

import cooker
from cooker.base.disk import Disk
from cooker.cli import WRONG_USAGE, arguments, build_files
from cooker.cli.output import json_line, print_json, say
from cooker.cli.progress import ProgressDisplay
from cooker.cli.results import as_json, describe_result, print_result
from cooker.quick.issue import issue
from cooker.quick.receipt import Answer
from cooker.sdk import shown

if TYPE_CHECKING:
    from cooker.cli.review.review import Review


def add_arguments(parser: argparse.ArgumentParser) -> None:
    arguments.add_cook(parser)
    parser.add_argument(
        "--used",
        type=arguments.path,
        action="append",
        metavar="FILE",
        help="cook only the permutations in this used list",
    )
    parser.add_argument(
        "--base",
        type=arguments.path,
        action="append",
        metavar="BUNDLE",
        help="write a patch, which holds only what differs from this pack",
    )
    parser.add_argument("--cluster", metavar="ADDRESS", help="compile on the workers of this Dask scheduler")
    parser.add_argument(
        "--depfile", type=arguments.path, metavar="FILE", help="list the files that the cook read, for Ninja or Make"
    )
    parser.add_argument(
        "--stamp",
        type=arguments.path,
        metavar="FILE",
        help="touch this file on success, and make it the depfile's target",
    )
    parser.add_argument("--dry-run", action="store_true", help="write nothing, and say what is out of date")
    parser.add_argument("--explain", action="store_true", help="say why each bundle was rebuilt")
    parser.add_argument("--timings", action="store_true", help="say where the time went")
    review = parser.add_argument_group("code review")
    meaning = "also print each error and warning as a workflow command, which GitHub shows in a pull request"
    review.add_argument("--annotate", choices=("github",), help=meaning)
    meaning = "also write the errors and warnings to this file, in SARIF 2.1.0"
    review.add_argument("--sarif", type=arguments.path, metavar="FILE", help=meaning)


def run(options: argparse.Namespace) -> int:
    if not (options.annotate or options.sarif):
        return _cook(options, None)
    from cooker.cli.review.review import Review  # most cooks do without it

    with Review(options) as review:
        return _cook(options, review)


def _cook(options: argparse.Namespace, review: "Review | None") -> int:
    start, configs = time.perf_counter(), arguments.configs_of(options)
    with closing(ProgressDisplay()) as progress, cooker.Cooker(configs[0]) as shared:
        result = shared.cook(*configs, dry_run=options.dry_run, progress=progress)
    seconds = time.perf_counter() - start
    if review:
        review.add(result)
    if result.ok and not options.dry_run:
        build_files.write(options, configs, result, shared, start)

    if options.explain or options.dry_run:
        for bundle, reason in result.out_of_date.items():
            is_the_same = result.ok and not options.dry_run and bundle not in result.written
            state = "was cooked again, to the same bytes" if is_the_same else "is out of date"
            say(f"{shown(bundle)} {state}: {reason}")
    if not (options.dry_run and result.out_of_date):
        print_result(result, seconds, options.msvc)
    timings = result.timings | {"other": seconds - sum(result.timings.values())}
    if options.timings:
        for phase, spent in timings.items():
            say(f"{phase:>22} {spent:7.3f} s {spent / seconds:4.0%}")
    if options.json:
        print_json(as_json(result) | ({"timings": timings} if options.timings else {}))
    # A receipt could not repeat a review, whose paths depend on the environment and on where the repository starts.
    if result.ok and len(configs) == 1 and not (options.dry_run or options.timings or review):
        _leave_a_receipt(options, configs[0])
    return 0 if result.ok else WRONG_USAGE if result.project_at_fault else 1


def _leave_a_receipt(options: argparse.Namespace, config: cooker.Config) -> None:
    def answer(result: cooker.CookResult, disk: Disk) -> Answer:
        depfile = None
        if options.depfile:
            depfile = os.path.abspath(options.depfile), build_files.depfile(options, [config], result, disk)
            disk.entries(os.path.abspath(build_files.links_folder(options.depfile)))
        json = json_line(as_json(result)) if options.json else b""
        return describe_result(result, options.msvc), json, depfile, options.stamp and os.path.abspath(options.stamp)

    issue(options.typed, config, lambda disk: arguments.configs_of(options, disk), answer)
