"""The flag `--gpu`, which several commands share."""

import argparse
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager

import cooker
from cooker import Diagnostic, GpuCost
from cooker.cli import arguments
from cooker.cli.output import print_diagnostic
from cooker.cli.progress import ProgressDisplay


def add_arguments(parser: argparse.ArgumentParser, meaning: str) -> None:
    group = parser.add_argument_group("cost on a GPU")
    group.add_argument(
        "--gpu", metavar="FAMILY|device", help=f"{meaning}, on an AMD family such as navi21, or this GPU"
    )
    group.add_argument("--cache", type=arguments.path, metavar="DIR", help="default: as for a cook in this folder")
    group.add_argument("--no-cache", action="store_true", help="neither read nor write a cache")
    group.add_argument(
        "-j", "--jobs", type=arguments.positive, metavar="N", help="worker processes; default: one a core"
    )
    parser.set_defaults(configs=None)


@contextmanager
def opened(options: argparse.Namespace) -> Iterator["cooker.Gpu | None"]:
    if options.gpu is None:
        yield None
        return
    with closing(ProgressDisplay("measuring", "pipelines")) as display:

        def progress(done: float, total: int) -> None:
            display(done, total)
            if done == total:  # the bar must be gone before anything else is printed
                display.close()

        with cooker.Gpu(options.gpu, arguments.config_of(options), progress=progress) as gpu:
            yield gpu


def measure(gpu: "cooker.Gpu", shaders: Iterable[tuple[str, Iterable["cooker.Permutation"]]]) -> None:
    """Measures all the permutations at once, which keeps the workers busy. The Gpu remembers the results."""
    named = [(name, each) for name, permutations in shaders for each in permutations]
    measured = gpu.measure(each for _, each in named)
    warn_of_errors((name, cost) for (name, _), costs in zip(named, measured, strict=True) for cost in costs.values())


def warn_of_errors(costs: Iterable[tuple[str, GpuCost]]) -> None:
    failed = dict.fromkeys((shader, cost.error) for shader, cost in costs if cost.error)
    warnings = [Diagnostic("warning", None, None, f"no GPU cost: {why}", (shader,)) for shader, why in failed]
    for each in Diagnostic.merged(warnings):
        print_diagnostic(each)
