"""A cold cook against glslc and DXC, and with fewer workers."""

import argparse
import statistics
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import cooker
from benchmarks import peers
from benchmarks.harness import cold_cook, project_of, seconds, show
from cooker.analysis.measure import measure

_PEERS: dict[str, Callable[[], peers.Peer]] = {"glslc": peers.Glslc, "dxc": peers.Dxc}
_COOK, _DISTINCT = "cold cook", "  given only the distinct modules"


def compare(config: Path, rivals: Sequence[peers.Peer], jobs: Sequence[int], other: str | None, turns: int) -> None:
    cold = partial(cold_cook, "-c", str(config))
    result, everything = cold(), list(peers.compiles(cooker.load_config(config)))
    distinct = _distinct_modules(everything)
    show("work", f"{result['permutations']} permutations, {len(everything)} stages, {len(distinct)} distinct")

    works: list[tuple[str, Callable[[], object]]] = [(_COOK, cold)]
    works += [(f"  with --jobs {count}", partial(cold, "--jobs", str(count))) for count in jobs]
    works += [("  the other version", partial(cold, command=other))] if other else []
    for peer in rivals:
        _compare_modules(peer, distinct)
        works.append((peer.name, partial(peers.run_all, peer, everything)))
        if len(distinct) < len(everything) / 2:
            works.append((_DISTINCT, partial(peers.run_all, peer, list(distinct.values()))))

    # They take turns, so that a busy machine slows all alike.
    times = zip(*([seconds(work) for _, work in works] for _ in range(turns)), strict=True)
    ours, *others = map(statistics.median, times)
    show(_COOK, f"{ours:.2f} s")
    for (name, _), spent in zip(works[1:], others, strict=True):
        show(name, f"{spent / ours:.2f}x as long ({spent:.2f} s)")


def _distinct_modules(everything: Sequence[peers.Compile]) -> dict[bytes, peers.Compile]:
    """Returns each module of the last cook, with one of the compiles that give it."""
    with cooker.Library("out") as library:
        stages = [library[each.shader].permutation(each.defines).stage(each.stage) for each in everything]
        by_module = {stage.module: (stage, each) for stage, each in zip(stages, everything, strict=True)}
        return {stage.spirv: each for stage, each in by_module.values()}


def _compare_modules(peer: peers.Peer, distinct: dict[bytes, peers.Compile]) -> None:
    """A compile that fails ends early, and so counts in the peer's favour."""
    pairs = [pair for pair in zip(distinct, peers.run_all(peer, list(distinct.values())), strict=True) if pair[1]]
    if not pairs:
        raise SystemExit(f"{peer.name} compiles none of these shaders: leave it out with --peers")
    ours, theirs = (sum(measure(spirv).instructions for spirv in side) for side in zip(*pairs, strict=True))
    show(f"modules that {peer.name} fails on", str(len(distinct) - len(pairs)))
    show("  our SPIR-V instructions in the others", f"{ours / theirs - 1:+.2%} ({ours:,} and {theirs:,})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workload", type=Path, help="a folder of manifests and sources, or a config")
    parser.add_argument("--peers", nargs="*", choices=_PEERS, default=list(_PEERS))
    parser.add_argument("--jobs", nargs="*", type=int, default=[], help="other numbers of workers to time")
    parser.add_argument("--against", metavar="COOKER", help="another version's command, to time in the same turns")
    parser.add_argument("--turns", type=int, default=5, help="the median of these is shown; default: 5")
    options = parser.parse_args()
    with project_of(options.workload.absolute()) as config:
        compare(config, [_PEERS[name]() for name in options.peers], options.jobs, options.against, options.turns)


if __name__ == "__main__":
    main()
