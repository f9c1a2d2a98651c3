"""Says what changed between two builds. The exit status is 1 if anything did."""

import argparse
import difflib
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping

from cooker import Change, NotFoundError, ProjectError, Shader, diff
from cooker.cli import arguments
from cooker.cli.output import count, print_json, printable
from cooker.cli.tables import print_line
from cooker.sdk import suggest

_MAX_DETAILS = 12
_NUMBERED_ID = re.compile(r"%\d+\b")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("old", type=arguments.path, metavar="OLD", help="a bundle or an output folder")
    parser.add_argument("new", type=arguments.path, metavar="NEW")
    parser.add_argument("shader", nargs="?", metavar="SHADER", help="only this shader")
    arguments.add_choices(parser, "only the permutations with this axis value")
    parser.add_argument("--disassemble", action="store_true", help="compare the SPIR-V of one permutation of SHADER")
    parser.add_argument("--fail-on", choices=("any", "layout"), default="any", help="what makes the exit status 1")
    parser.add_argument("--all", action="store_true", help="do not cut long listings")
    parser.add_argument("--json", action="store_true", help="print JSON on standard output")


def run(options: argparse.Namespace) -> int:
    choices, name = arguments.choices_of(options), options.shader
    if (choices or options.disassemble) and not name:
        raise ProjectError("-p and --disassemble need a SHADER")
    with arguments.open_library(options.old) as old_library, arguments.open_library(options.new) as new_library:
        if name and name not in old_library and name not in new_library:
            raise NotFoundError(f"there is no shader '{name}'; {suggest(name, new_library)}")
        old, new = ({each: at[each] for each in at if name in (None, each)} for at in (old_library, new_library))
        changes, lines = diff(old, new), []
        if choices or options.disassemble:
            shader = (old | new)[name]
            kept = [shader.permutation(choices)] if options.disassemble else shader.permutations(choices)
            wanted = {frozenset(each.defines.items()) for each in kept}
            changes = [change for change in changes if frozenset(change.defines.items()) in wanted]
        if options.disassemble and changes:
            lines = list(_disassembly_diff(old, new, changes[0]))
        if options.json:
            print_json({"changes": changes} | ({"disassembly": "\n".join(lines)} if options.disassemble else {}))
        else:
            _print_folded(changes, old, new, options.all)
            print(*map(printable, lines), sep="\n", end="\n" * bool(lines))
    return int(any(options.fail_on in ("any", change.kind) for change in changes))


def _print_folded(changes: list[Change], old: Mapping[str, Shader], new: Mapping[str, Shader], uncut: bool) -> None:
    groups: dict[tuple[str, str, tuple[str, ...]], list[Change]] = defaultdict(list)
    for change in changes:
        groups[change.shader, change.kind, change.stages].append(change)
    for (name, kind, stages), group in groups.items():
        shader = (old if kind == "removed" else new)[name]
        condition = shader.describe(change.defines for change in group)
        which = count(len(group), "permutation") + (f" with {condition}" if condition else " (all)")
        least, most = min(each.instructions for each in group), max(each.instructions for each in group)
        growth = f"{least:+}" if least == most else f"{least:+} to {most:+}"
        print_line(f"{name}: {which}: {kind}" + (f", {growth} instructions ({', '.join(stages)})" if stages else ""))
        details = list(dict.fromkeys(line for change in group for line in change.details))
        for line in details if uncut else details[:_MAX_DETAILS]:
            print_line(line, indent=2)
        if not uncut and len(details) > _MAX_DETAILS:
            print_line(f"and {len(details) - _MAX_DETAILS} more: --all lists them", indent=2)
    if not changes:
        print_line("no changes")


def _disassembly_diff(old: Mapping[str, Shader], new: Mapping[str, Shader], change: Change) -> Iterator[str]:
    """Ids without a name are blanked, since one new instruction renumbers all later ones, unless only ids differ."""

    def text(shader: Shader, name: str) -> str:
        choices = {axis.name: change.defines[axis.name] for axis in shader.axes if axis.name in change.defines}
        stage = shader.permutation(choices).stages.get(name)
        return stage.disassemble() if stage else ""

    for name in change.stages:
        texts = [text(side[change.shader], name) for side in (old, new)]
        blanked = [re.sub(r"(?m)^ +|^;.*\n", "", _NUMBERED_ID.sub("%_", each)) for each in texts]
        before, after = (each.splitlines() for each in (texts if blanked[0] == blanked[1] else blanked))
        yield from difflib.unified_diff(before, after, f"old {name}", f"new {name}", lineterm="")
