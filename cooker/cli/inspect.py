"""Shows what bundles hold: their shaders, a shader's permutations, or all about one permutation."""

import argparse
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice

from msgspec import json, to_builtins

from cooker import (
    Footprint,
    Library,
    NotFoundError,
    Permutation,
    Pipeline,
    ProjectError,
    Shader,
    Stage,
    axis_costs,
    footprint,
    measure,
)
from cooker.cli import arguments, views
from cooker.cli.output import count, print_json
from cooker.cli.tables import print_line
from cooker.sdk import shown, suggest

_MAX_ROWS = 32


def add_arguments(parser: argparse.ArgumentParser) -> None:
    arguments.add_bundles(parser)
    parser.add_argument("shader", nargs="?", metavar="SHADER")
    arguments.add_choices(parser, "only the permutations with this axis value")
    parser.add_argument("--stage", help="only this stage")
    parser.add_argument("--resource", metavar="NAME", help="only the stages that bind this resource")
    parser.add_argument("--one", action="store_true", help="show one permutation: other axes take their defaults")
    parser.add_argument("--disassemble", action="store_true", help="as --one, with its SPIR-V")
    parser.add_argument("--costs", action="store_true", help="show what each axis costs")
    parser.add_argument("--all", action="store_true", help="do not cut long listings")
    parser.add_argument("--json", action="store_true", help="print JSON on standard output")


def run(options: argparse.Namespace) -> int:
    with arguments.open_library(options.bundles) as library:
        if options.costs:
            _show_costs([library[name] for name in ([options.shader] if options.shader else library)], options)
        elif options.shader:
            _show_shader(library[options.shader], _Filter(options), options)
        elif options.one or options.disassemble:
            raise ProjectError(f"name the shader to show; {suggest('', library)}")
        else:
            _show_summary(library, _Filter(options), options)
    return 0


class _Filter:
    def __init__(self, options: argparse.Namespace) -> None:
        self.choices = arguments.choices_of(options)
        self.stage: str | None = options.stage
        self.resource: str | None = options.resource
        self._names: dict[Stage, set[str]] = {}

    def stages(self, permutation: Permutation) -> dict[str, Stage]:
        stages = {self.stage: permutation.stage(self.stage)} if self.stage else permutation.stages
        return {name: each for name, each in stages.items() if not self.resource or self.resource in self._bound(each)}

    def keep(self, permutations: Iterable[Permutation]) -> Iterator[Permutation]:
        return (each for each in permutations if not (self.stage or self.resource) or self.stages(each))

    def nothing_matches(self) -> NotFoundError:
        if not self.resource or not self._names:
            return NotFoundError("no permutation has these values")
        known = sorted(set().union(*self._names.values()))
        return NotFoundError(f"no such permutation binds '{self.resource}'; {suggest(self.resource, known)}")

    def _bound(self, stage: Stage) -> set[str]:
        if stage not in self._names:
            header = stage.header
            self._names[stage] = {each.name for each in (*header.descriptors, header.push_constants) if each}
        return self._names[stage]


def _show_summary(library: Library, chosen: _Filter, options: argparse.Namespace) -> None:
    misses: list[NotFoundError] = []

    def summarize(shaders: Iterable[Shader]) -> Iterator[tuple[Shader, int, Footprint]]:
        for shader in shaders:
            try:
                if permutations := list(chosen.keep(shader.permutations(chosen.choices))):
                    yield shader, len(permutations), footprint(shader, permutations)
            except NotFoundError as miss:  # this shader lacks the axis or the stage
                misses.append(miss)

    found = [
        (bundle, sorted(summarize(bundle.values()), key=lambda row: -row[2].stored_bytes)) for bundle in library.bundles
    ]
    if library and not any(rows for _, rows in found):
        raise misses[0] if len(misses) == len(library) else chosen.nothing_matches()
    if options.json:
        bundles = [
            {"path": shown(each.path), "size": each.size, "incomplete": each.incomplete, "shaders": _summaries(rows)}
            for each, rows in found
        ]
        return print_json({"bundles": bundles})
    room = sys.maxsize if options.all else _MAX_ROWS
    for bundle, rows in sorted(found, key=lambda item: -item[0].size):
        if room > 0 and (rows or not bundle):
            print_line(f"{shown(bundle.path)}: {count(bundle.size, 'byte')}, {count(len(bundle), 'shader')}")
            views.print_summary(rows[:room])
        room -= len(rows)
    if room < 0:
        print_line(f"and {count(-room, 'smaller shader')}: --all lists them")


def _summaries(rows: list[tuple[Shader, int, Footprint]]) -> list[dict[str, object]]:
    return [
        {"name": shader.name, "stages": shader.stages, "axes": _axes(shader), "permutations": n, **to_builtins(size)}
        for shader, n, size in rows
    ]


def _axes(shader: Shader) -> dict[str, object]:
    return {axis.name: axis.values for axis in shader.axes}


def _show_costs(shaders: list[Shader], options: argparse.Namespace) -> None:
    if options.choices or options.stage or options.resource or options.one or options.disassemble:
        raise ProjectError("--costs is about whole shaders, and takes no filter")
    if options.json:
        return print_json({"costs": {shader.name: axis_costs(shader) for shader in shaders}})
    for index, shader in enumerate(shader for shader in shaders if shader.axes or options.shader):
        print(end="\n" * bool(index))
        print_line(f"{shader.name}: {count(len(shader), 'permutation')}")
        views.print_costs(axis_costs(shader))


def _show_shader(shader: Shader, chosen: _Filter, options: argparse.Namespace) -> None:
    just_one = options.one or options.disassemble
    matches = chosen.keep([shader.permutation(chosen.choices)] if just_one else shader.permutations(chosen.choices))
    first = list(islice(matches, None if options.all or options.json else _MAX_ROWS))
    if not first and not options.json:
        raise chosen.nothing_matches()
    if options.json:
        _print_as_json(shader, first, chosen, options.disassemble)
    elif len(first) == 1:
        views.print_detail(shader.name, first[0].defines, chosen.stages(first[0]), chosen.resource)
        if not (chosen.stage or chosen.resource):
            views.print_pipeline(first[0].pipeline, shader.stages)
        for each in first[0].constants:
            print_line(f"specialized: {each.name} is {each.type} constant {each.id}, set to {each.value}", indent=2)
        views.print_disassembly(chosen.stages(first[0]) if options.disassemble else {})
    else:
        total = len(first) + sum(1 for _ in matches) if chosen.choices or chosen.resource else len(shader)
        print_line(f"{shader.name}: {total:,} of {count(len(shader), 'permutation')}")
        views.print_permutations(shader, first, [chosen.stage] if chosen.stage else shader.stages)
        more = f"and {total - len(first):,} more: --all lists them, " if total > len(first) else ""
        print_line(f"{more}-p NAME=VALUE narrows the list, --one shows a permutation")


def _print_as_json(shader: Shader, permutations: list[Permutation], chosen: _Filter, disassemble: bool) -> None:
    """Piece by piece: the whole can be hundreds of megabytes."""

    @cache
    def describe(stage: Stage) -> object:
        code = to_builtins(measure(stage.spirv)) | ({"disassembly": stage.disassemble()} if disassemble else {})
        return to_builtins(stage.header) | {"module": stage.module, "size": stage.size} | code

    @cache
    def whole(pipeline: Pipeline) -> dict[str, object]:
        return {**to_builtins(pipeline), "set_digests": pipeline.set_digests}

    described = [
        (each, {name: describe(stage) for name, stage in chosen.stages(each).items()}, whole(each.pipeline))
        for each in permutations
    ]
    write = sys.stdout.buffer.write
    write(json.encode({"shader": shader.name, "axes": _axes(shader)})[:-1] + b',"permutations":[')
    for index, (permutation, stages, pipeline) in enumerate(described):
        fields = {"defines": permutation.defines, "constants": permutation.constants, "stages": stages}
        write(b"," * bool(index) + json.encode(fields | pipeline))
    write(b"]}\n")
