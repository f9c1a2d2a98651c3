"""`inspect OUT` shows a line for each shader or, with `--gpu`, for each stage."""

import argparse
import sys
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from msgspec import to_builtins

from cooker import Bundle, Footprint, Gpu, GpuCost, Library, NotFoundError, Permutation, Shader, footprint, requirements
from cooker.cli import gpu as gpu_flags
from cooker.cli import gpu_views
from cooker.cli.inspecting import views
from cooker.cli.inspecting.common import MAX_ROWS, Filter, about, axes_of
from cooker.cli.inspecting.requirements import as_json, print_requirements
from cooker.cli.output import count, print_json
from cooker.cli.tables import print_line
from cooker.sdk import shown


class _Row(NamedTuple):
    """One shader's line in the summary."""

    shader: Shader
    permutations: list[Permutation]
    size: Footprint


def show_summary(library: Library, chosen: Filter, gpu: Gpu | None, options: argparse.Namespace) -> None:
    misses: list[NotFoundError] = []

    def summarize(shaders: Iterable[Shader]) -> Iterator[_Row]:
        for shader in shaders:
            try:
                if permutations := list(chosen.keep(shader.permutations(chosen.choices))):
                    yield _Row(shader, permutations, footprint(shader, permutations))
            except NotFoundError as miss:  # this shader lacks the axis or the stage
                misses.append(miss)

    by_bundle = [
        (each, sorted(summarize(each.values()), key=lambda row: -row.size.stored_bytes)) for each in library.bundles
    ]
    every = [row for _, rows in by_bundle for row in rows]
    if library and not every:
        raise misses[0] if len(misses) == len(library) else chosen.nothing_matches()
    if gpu:
        gpu_flags.measure(gpu, ((row.shader.name, row.permutations) for row in every))
    needs = {row.shader.name: requirements(row.shader, row.permutations) for row in every}
    if options.json:
        bundles = [
            {"path": shown(each.path), "size": each.size, "incomplete": each.incomplete}
            | {"beneath": list(map(shown, each.paths[:-1])), "uses": len(each.uses)}
            | {"shaders": [_summary(row, chosen, gpu) for row in rows]}
            for each, rows in by_bundle
        ]
        return print_json(about(gpu) | {"bundles": bundles, "requires": as_json(needs)})
    room = sys.maxsize if options.all else MAX_ROWS
    if gpu:
        return _rank_stages(every, chosen, gpu, room)
    for bundle, rows in sorted(by_bundle, key=lambda item: -item[0].size):
        if room > 0 and (rows or not bundle):
            print_line(_heading(bundle))
            views.print_summary([(row.shader, len(row.permutations), row.size) for row in rows[:room]])
        room -= len(rows)
    if room < 0:
        print_line(f"and {count(-room, 'smaller shader')}: --all lists them")
    if needs:
        print()
        print_requirements(needs, options.all)


def _heading(bundle: Bundle) -> str:
    figures = [count(bundle.size, "byte"), count(len(bundle), "shader")]
    if uses := bundle.uses:
        figures.append(f"{count(len(uses), 'use')} to warm up")
    return f"{'+'.join(map(shown, bundle.paths))}: {', '.join(figures)}"


def _summary(row: _Row, chosen: Filter, gpu: Gpu | None) -> dict[str, object]:
    shader = row.shader
    summary = {
        "name": shader.name,
        "stages": shader.stages,
        "axes": axes_of(shader),
        "permutations": len(row.permutations),
    }
    return {**summary, **to_builtins(row.size), **({"gpu": _worst(row, chosen, gpu)} if gpu else {})}


def _worst(row: _Row, chosen: Filter, gpu: Gpu) -> dict[str, GpuCost]:
    """Returns each stage's cost in the permutation where that is highest."""
    measured = chosen.costs(row.permutations, gpu)
    by_stage = {name: [costs[name] for costs in measured if name in costs] for name in row.shader.stages}
    return {name: max(costs, key=gpu_views.weight) for name, costs in by_stage.items() if costs}


def _rank_stages(rows: list[_Row], chosen: Filter, gpu: Gpu, room: int) -> None:
    ranked = [((row.shader.name, stage), cost) for row in rows for stage, cost in _worst(row, chosen, gpu).items()]
    ranked.sort(key=lambda item: gpu_views.weight(item[1]), reverse=True)
    gpu_views.print_heading(gpu.description)
    gpu_views.print_ranking(("shader, at its costliest", "stage"), ranked[:room])
    if len(ranked) > room:
        print_line(f"and {count(len(ranked) - room, 'cheaper stage')}: --all lists them")
