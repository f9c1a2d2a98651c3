"""Says what changed between two builds. The exit status is 1 if anything did."""

import argparse
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping

from cooker import (
    Change,
    NotFoundError,
    ProjectError,
    Shader,
    Stage,
    diff,
    diff_code,
    new_requirements,
    summarize_changes,
)
from cooker.cli import arguments, diff_text, gpu_views
from cooker.cli import gpu as gpu_flags
from cooker.cli.diff_markdown import markdown
from cooker.cli.inspecting.requirements import ByShader, as_json
from cooker.cli.output import print_json, printable
from cooker.sdk import suggest

# For each word of --fail-on, a test of whether a change makes the command fail.
_FAILURES: dict[str, Callable[[Change], bool]] = {
    "any": lambda change: True,
    "layout": lambda change: change.kind == "layout",
    "gpu": lambda change: any(each.setbacks for each in change.gpu),
    "occupancy": lambda change: any(gpu_views.SETBACKS.keys() & each.setbacks for each in change.gpu),
}
_WORDS = (*_FAILURES, "requires")  # a new need is a fact about a shader, and no single change has it


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("old", type=arguments.path, metavar="OLD", help="the earlier bundle or output folder")
    parser.add_argument("new", type=arguments.path, metavar="NEW", help="the later bundle or output folder")
    parser.add_argument("shader", nargs="?", metavar="SHADER", help="only this shader")
    arguments.add_choices(parser, "only the permutations with this axis value")
    parser.add_argument("--disassemble", action="store_true", help="compare the SPIR-V of one permutation of SHADER")
    meaning = f"what makes the exit status 1: {', '.join(_WORDS)}, or several with commas; default: any"
    parser.add_argument("--fail-on", type=_failures, action="append", metavar="WHAT", help=meaning)
    parser.add_argument("--all", action="store_true", help="do not cut long listings")
    forms = parser.add_mutually_exclusive_group()
    forms.add_argument("--json", action="store_true", help="print JSON on standard output")
    forms.add_argument("--markdown", action="store_true", help="print a comment for a pull request on standard output")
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
        raise ProjectError("-p and --disassemble need a SHADER: name one after the two builds")
    if options.markdown and options.disassemble:
        raise ProjectError("--markdown prints a summary, which has no disassembly: leave out one of the two flags")
    if options.gpu is None and {"gpu", "occupancy"}.intersection(fail_on):
        raise ProjectError(
            "--fail-on gpu and --fail-on occupancy need a GPU to measure on: add one, as in --gpu navi21"
        )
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
            raise ProjectError(f"{gpu.description} reports no occupancy: use --fail-on gpu, which compares registers")
        if options.json:
            listing = {"disassembly": "\n".join(lines)} if options.disassemble else {}
            listing |= {"gpu": gpu.description} if gpu else {}
            print_json({"changes": changes, **({"requires": as_json(needs)} if needs else {}), **listing})
        elif options.markdown:
            measured_on = gpu.description if gpu else None
            comment = markdown(summarize_changes(changes, old, new), needs, measured_on, options.all)
            sys.stdout.buffer.write(comment.encode(errors="replace"))  # in UTF-8, whatever the locale
        else:
            if gpu:
                gpu_views.print_heading(gpu.description)
            diff_text.print_summary(summarize_changes(changes, old, new), options.all)
            diff_text.print_needs(needs)
            for line in lines:
                print(printable(line))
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
    return {name: requirements for name, requirements in needs.items() if requirements}


def _lacks_occupancy(changes: list[Change]) -> bool:
    """Says whether the driver reports no occupancy, in which case `--fail-on occupancy` could never fail."""
    measured = [each.new for change in changes for each in change.gpu if not each.new.error]
    return bool(measured) and all(cost.waves is None for cost in measured)


def _disassembly_diff(old: Mapping[str, Shader], new: Mapping[str, Shader], change: Change) -> Iterator[str]:
    def stages(shader: Shader) -> dict[str, Stage]:
        choices = {axis.name: change.defines[axis.name] for axis in shader.axes if axis.name in change.defines}
        return shader.permutation(choices).stages

    for name in change.stages:
        lines = diff_code(*(stages(side[change.shader]).get(name) for side in (old, new)))
        yield from (f"--- old {name}", f"+++ new {name}", *(lines or ["the code is the same, and only its ids differ"]))
