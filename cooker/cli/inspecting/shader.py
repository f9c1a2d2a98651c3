"""A shader's permutations, or all about one of them."""

import argparse
import sys
from functools import cache
from itertools import islice

from msgspec import json, to_builtins

from cooker import (
    Gpu,
    Permutation,
    Pipeline,
    Shader,
    Stage,
    measure,
)
from cooker.cli import gpu as gpu_flags
from cooker.cli import gpu_views
from cooker.cli.inspecting import views
from cooker.cli.inspecting.common import MAX_ROWS, Filter, about, axes_of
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
    room = total if options.all else MAX_ROWS
    if gpu:
        ranked = list(zip(first, map(gpu_views.costliest, chosen.costs(first, gpu)), strict=True))
        ranked.sort(key=lambda item: gpu_views.weight(item[1][1]), reverse=True)
        rows = [((views.difference(shader, each), stage), cost) for each, (stage, cost) in ranked[:room]]
        gpu_views.print_ranking(("the costliest first", "stage"), rows)
    else:
        views.print_permutations(shader, first, [chosen.stage] if chosen.stage else shader.stages)
    more = f"and {total - room:,} more: --all lists them, " if total > room else ""
    print_line(f"{more}-p NAME=VALUE narrows the list, --one shows a permutation")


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
    """Piece by piece: the whole can be hundreds of megabytes."""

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
    write(json.encode({"shader": shader.name, "axes": axes_of(shader)} | about(gpu))[:-1] + b',"permutations":[')
    for index, (permutation, stages, pipeline) in enumerate(described):
        for name, cost in gpu.measure([permutation])[0].items() if gpu else ():
            if name in stages:
                stages[name] = stages[name] | {"gpu": cost} | ({"machine_code": code[name]} if code else {})
        fields = {"defines": permutation.defines, "constants": permutation.constants, "stages": stages}
        write(b"," * bool(index) + json.encode(fields | pipeline))
    write(b"]}\n")
