"""Formats a cook's result as text for people, or as JSON."""

from msgspec import to_builtins
from msgspec.structs import replace

from cooker import CookResult
from cooker.cli.output import count, describe_diagnostic, say
from cooker.quick.start import with_time
from cooker.sdk import shown


def as_json(result: CookResult) -> dict[str, object]:
    return {
        "ok": result.ok,
        "permutations": result.permutations,
        "compiled": result.compiled,
        "optimized": result.optimized,
        "written": [shown(path) for path in result.written],
        "removed": [shown(path) for path in result.removed],
        "incomplete": [shown(path) for path in result.incomplete],
        "out_of_date": {shown(path): reason for path, reason in result.out_of_date.items()},
        "diagnostics": [to_builtins(replace(each, file=each.file and shown(each.file))) for each in result.diagnostics],
    }


def print_result(result: CookResult, seconds: float, msvc: bool) -> None:
    say(with_time(describe_result(result, msvc), seconds))


def describe_result(result: CookResult, msvc: bool) -> str:
    lines = [describe_diagnostic(each, msvc) for each in result.diagnostics]
    lines += (f"removed {shown(path)}" for path in result.removed)
    lines += (f"{shown(path)} is incomplete: what failed is old or missing" for path in result.incomplete)
    work = f"{count(result.permutations, 'permutation')}, {result.compiled} compiled, {result.optimized} optimized"
    written = shown(result.written[0]) if len(result.written) == 1 else count(len(result.written), "bundle")
    if len(result.written) == 1 and result.written[0] in result.patches:
        written = f"the patch {written}"
    outcome = f"wrote {written}" if result.written else "up to date"
    if not result.ok:
        errors = count(sum(each.severity == "error" for each in result.diagnostics), "error")
        outcome = f"failed with {errors}" + (f", {outcome}" if result.written else "")
    return "\n".join([*lines, f"{work}: {outcome}"])
