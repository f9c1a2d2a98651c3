"""`inspect OUT SHADER` shows a shader's permutations, or all about one of them."""

import argparse
import sys
from collections import defaultdict
from functools import cache
from itertools import islice

from msgspec import json, to_builtins

from cooker import Gpu, GpuCost, Permutation, Pipeline, Shader, Stage, measure, requirements
from cooker.cli import gpu as gpu_flags
from cooker.cli import gpu_views
from cooker.cli.inspecting import views
from cooker.cli.inspecting.common import MAX_ROWS, Filter, about, axes_of
from cooker.cli.inspecting.requirements import as_json, print_requirements
from cooker.cli.output import count
from cooker.cli.tables import print_line


def show_shader(shader: Shader, chosen: Filter, gpu: Gpu | None, options: argparse.Namespace) -> None:
    matches = chosen.keep([shader.permutation(chosen.choices)] if options.one else shader.permutations(chosen.choices))
    first = list(islice(matches, None if options.all or options.json or gpu else MAX_ROWS))
    if not first and not options.json:
        raise chosen.nothing_matches()
    if gpu:
        gpu_flags.measure(gpu, [(shader.name, first)])
    if options.json:
        return _print_as_json(shader, first, chosen, gpu, options)
    if gpu:
        gpu_views.print_heading(gpu.description)
    if len(first) == 1:
        return _show_permutation(shader, first[0], chosen, gpu, options)
    total = len(first) + sum(1 for _ in matches) if chosen.choices or chosen.resource else len(shader)
    print_line(f"{shader.name}: {total:,} of {count(len(shader), 'permutation')}")
    if gpu:
        left_out = _rank(shader, first, chosen.costs(first, gpu), None if options.all else MAX_ROWS)
    else:
        views.print_permutations(shader, first, [chosen.stage] if chosen.stage else shader.stages)
        left_out = total - len(first)
    more = f"and {left_out:,} more: --all lists them, " if left_out else ""
    print_line(f"{more}-p NAME=VALUE narrows the list, --one shows a permutation")
    if not gpu:
        print()
        needs = requirements(shader, chosen.keep(shader.permutations(chosen.choices)))
        print_requirements({shader.name: needs}, options.all)


def _rank(shader: Shader, permutations: list[Permutation], costs: list[dict[str, GpuCost]], room: int | None) -> int:
    """Prints a line for each cost that a stage has, with the simplest permutation that has it.

    Returns the number of lines that had no room.
    """
    alike: dict[tuple[str, tuple[int, ...]], list[tuple[Permutation, GpuCost]]] = defaultdict(list)
    for permutation, stages in zip(permutations, costs, strict=True):
        for stage, cost in stages.items():
            alike[stage, gpu_views.weight(cost)].append((permutation, cost))
    rows = []
    for stage, weight in sorted(alike, key=lambda key: key[1], reverse=True)[:room]:
        named = ((views.difference(shader, each), cost) for each, cost in alike[stage, weight])
        simplest, cost = min(named, key=lambda item: item[0].count("="))
        rows.append(((simplest, len(alike[stage, weight]), stage), cost))
    gpu_views.print_ranking(("costliest first", "alike", "stage"), rows)
    return len(alike) - len(rows)


def _show_permutation(
    shader: Shader, permutation: Permutation, chosen: Filter, gpu: Gpu | None, options: argparse.Namespace
) -> None:
    stages, costs = chosen.stages(permutation), gpu.measure([permutation])[0] if gpu else {}
    views.print_detail(shader.name, permutation.defines, stages, chosen.resource, costs)
    if not (chosen.stage or chosen.resource):
        views.print_pipeline(permutation.pipeline, shader.stages)
    for each in permutation.constants:
        print_line(f"specialized: {each.name} is {each.type} constant {each.id}, set to {each.value}", indent=2)
    views.print_disassembly(stages if options.disassemble else {})
    if gpu and options.machine_code:
        gpu_views.print_machine_code(
            {name: text for name, text in gpu.machine_code(permutation).items() if name in stages}
        )


def _print_as_json(
    shader: Shader, permutations: list[Permutation], chosen: Filter, gpu: Gpu | None, options: argparse.Namespace
) -> None:
    """Prints the JSON piece by piece, since the whole can be hundreds of megabytes."""

    @cache
    def describe(stage: Stage) -> dict[str, object]:
        listing = {"disassembly": stage.disassemble()} if options.disassemble else {}
        code = {"module": stage.module, "size": stage.size, **to_builtins(measure(stage.spirv)), **listing}
        return {**to_builtins(stage.header), **code}

    @cache
    def whole(pipeline: Pipeline) -> dict[str, object]:
        return {**to_builtins(pipeline), "set_digests": pipeline.set_digests}

    described = [
        (each, {name: describe(stage) for name, stage in chosen.stages(each).items()}, whole(each.pipeline))
        for each in permutations
    ]
    code = gpu.machine_code(permutations[0]) if gpu and options.machine_code and permutations else {}
    write = sys.stdout.buffer.write
    needs = as_json({shader.name: requirements(shader, permutations)})
    write(
        json.encode({"shader": shader.name, "axes": axes_of(shader), "requires": needs} | about(gpu))[:-1]
        + b',"permutations":['
    )
    for index, (permutation, stages, pipeline) in enumerate(described):
        for name, cost in gpu.measure([permutation])[0].items() if gpu else ():
            if name in stages:
                stages[name] = stages[name] | {"gpu": cost} | ({"machine_code": code[name]} if code else {})
        fields = {"defines": permutation.defines, "constants": permutation.constants, "stages": stages}
        write((b"," if index else b"") + json.encode(fields | pipeline))
    write(b"]}\n")
