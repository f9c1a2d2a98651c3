"""Says what changed between two builds. The exit status is 1 if anything did."""

import argparse
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping

from cooker import Change, NotFoundError, ProjectError, Shader, Stage, diff, diff_code, new_requirements
from cooker.cli import arguments, gpu_views
from cooker.cli import gpu as gpu_flags
from cooker.cli.inspecting.requirements import ByShader, as_json, spelled
from cooker.cli.output import count, print_json, printable
from cooker.cli.tables import print_line
from cooker.sdk import suggest

_MAX_DETAILS = 12
_SETBACKS = {"waves": "fewer waves", "spills": "more spills", "scratch": "more scratch", "error": "no figures"}
# What each word of --fail-on holds against a change.
_FAILURES: dict[str, Callable[[Change], bool]] = {
    "any": lambda change: True,
    "layout": lambda change: change.kind == "layout",
    "gpu": lambda change: any(each.setbacks for each in change.gpu),
    "occupancy": lambda change: any(_SETBACKS.keys() & each.setbacks for each in change.gpu),
}
_WORDS = (*_FAILURES, "requires")  # a new need is a fact about a shader, and no single change has it


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("old", type=arguments.path, metavar="OLD", help="a bundle or an output folder")
    parser.add_argument("new", type=arguments.path, metavar="NEW")
    parser.add_argument("shader", nargs="?", metavar="SHADER", help="only this shader")
    arguments.add_choices(parser, "only the permutations with this axis value")
    parser.add_argument("--disassemble", action="store_true", help="compare the SPIR-V of one permutation of SHADER")
    meaning = f"what makes the exit status 1: {', '.join(_WORDS)}, or several with commas; default: any"
    parser.add_argument("--fail-on", type=_failures, action="append", metavar="WHAT", help=meaning)
    parser.add_argument("--all", action="store_true", help="do not cut long listings")
    parser.add_argument("--json", action="store_true", help="print JSON on standard output")
    gpu_flags.add_arguments(parser, "compare registers and occupancy")


def _failures(text: str) -> list[str]:
    if unknown := [word for word in text.split(",") if word not in _WORDS]:
        raise argparse.ArgumentTypeError(f"'{unknown[0]}' is not known; {suggest(unknown[0], _WORDS)}")
    return text.split(",")


def run(options: argparse.Namespace) -> int:
    choices, name = arguments.choices_of(options), options.shader
    *earlier, last = options.fail_on or [["any"]]
    fail_on = {word for words in earlier for word in words if word != "any"}.union(last)  # a later flag narrows `any`
    if (choices or options.disassemble) and not name:
        raise ProjectError("-p and --disassemble need a SHADER")
    if options.gpu is None and {"gpu", "occupancy"}.intersection(fail_on):
        raise ProjectError("to fail on a GPU's figures, name it, as in --gpu navi21")
    with (
        arguments.open_library(options.old) as old_library,
        arguments.open_library(options.new) as new_library,
        gpu_flags.opened(options) as gpu,
    ):
        if name and name not in old_library and name not in new_library:
            raise NotFoundError(f"there is no shader '{name}'; {suggest(name, new_library)}")
        old, new = ({each: at[each] for each in at if name in (None, each)} for at in (old_library, new_library))
        changes, lines = diff(old, new, gpu), []
        if choices or options.disassemble:
            shader = (old | new)[name]
            kept = [shader.permutation(choices)] if options.disassemble else shader.permutations(choices)
            wanted = {frozenset(each.defines.items()) for each in kept}
            changes = [change for change in changes if frozenset(change.defines.items()) in wanted]
        needs = _new_needs(changes, old_library, new)
        if options.disassemble and changes:
            lines = list(_disassembly_diff(old, new, changes[0]))
        gpu_flags.warn_of_errors((change.shader, each.new) for change in changes for each in change.gpu)
        if "occupancy" in fail_on and gpu and _lacks_occupancy(changes):
            raise ProjectError(f"{gpu.description} gives no occupancy: --fail-on gpu goes by its registers")
        if options.json:
            listing = {"disassembly": "\n".join(lines)} if options.disassemble else {}
            listing |= {"gpu": gpu.description} if gpu else {}
            print_json({"changes": changes, **({"requires": as_json(needs)} if needs else {}), **listing})
        else:
            if gpu:
                gpu_views.print_heading(gpu.description)
            _print_folded(changes, old, new, options.all)
            _print_needs(needs)
            print(*map(printable, lines), sep="\n", end="\n" * bool(lines))
    if needs and "requires" in fail_on:
        return 1
    return int(any(_FAILURES[word](change) for word in fail_on - {"requires"} for change in changes))


def _new_needs(changes: list[Change], old: Mapping[str, Shader], new: Mapping[str, Shader]) -> ByShader:
    changed: dict[str, set[frozenset[tuple[str, str]]]] = defaultdict(set)
    for change in (each for each in changes if each.kind != "removed"):
        changed[change.shader].add(frozenset(change.defines.items()))
    needs = {
        name: new_requirements(old, new[name], (each for each in new[name] if frozenset(each.defines.items()) in rows))
        for name, rows in changed.items()
    }
    return {name: listed for name, listed in needs.items() if listed}


def _print_needs(needs: ByShader) -> None:
    for name, listed in needs.items():
        for each in listed:
            which = count(each.permutations, "permutation") + (
                f" with {each.condition}" if each.condition else " (all)"
            )
            print_line(
                f"{name}: {which}: now requires {spelled(each, each.amount)} ({', '.join(each.stages) or 'layout'})"
            )


def _lacks_occupancy(changes: list[Change]) -> bool:
    """A gate on it would then always pass."""
    measured = [each.new for change in changes for each in change.gpu if not each.new.error]
    return bool(measured) and all(cost.waves is None for cost in measured)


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
        for line in gpu_views.describe_changes(group):
            print_line(line, indent=2)
        for setback, words in _SETBACKS.items():
            if worse := [change.defines for change in group if any(setback in each.setbacks for each in change.gpu)]:
                where = shader.describe(worse)
                print_line(f"{words} in {len(worse):,}" + (where and f": {where}"), indent=2)
        details = list(dict.fromkeys(line for change in group for line in change.details))
        for line in details if uncut else details[:_MAX_DETAILS]:
            print_line(line, indent=2)
        if not uncut and len(details) > _MAX_DETAILS:
            print_line(f"and {len(details) - _MAX_DETAILS} more: --all lists them", indent=2)
    if not changes:
        print_line("no changes")


def _disassembly_diff(old: Mapping[str, Shader], new: Mapping[str, Shader], change: Change) -> Iterator[str]:
    def stages(shader: Shader) -> dict[str, Stage]:
        choices = {axis.name: change.defines[axis.name] for axis in shader.axes if axis.name in change.defines}
        return shader.permutation(choices).stages

    for name in change.stages:
        lines = diff_code(*(stages(side[change.shader]).get(name) for side in (old, new)))
        yield from (f"--- old {name}", f"+++ new {name}", *(lines or ["the code is the same, but for its ids"]))
