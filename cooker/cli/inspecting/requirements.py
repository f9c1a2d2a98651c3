"""What shaders require of a device, and which permutations bring each need."""

import argparse
from collections import defaultdict
from collections.abc import Mapping, Sequence

from cooker import ProjectError, Requirement, Shader, requirements
from cooker.cli import arguments
from cooker.cli.output import count, print_json
from cooker.cli.tables import print_line

_MAX_SHADERS = 4  # that are listed under one need

ByShader = Mapping[str, Sequence[Requirement]]


def show_requirements(shaders: list[Shader], options: argparse.Namespace) -> None:
    if options.stage or options.resource or options.one or options.costs or options.gpu is not None:
        raise ProjectError("--requires goes only with a shader's name, -p, --all and --json")
    if (choices := arguments.choices_of(options)) and not options.shader:
        raise ProjectError("with --requires, -p needs a SHADER")
    needs = {shader.name: requirements(shader, shader.permutations(choices)) for shader in shaders}
    if options.json:
        return print_json({"requires": as_json(needs)})
    print_requirements(needs, options.all)


def as_json(needs: ByShader) -> list[dict[str, object]]:
    return [
        {"kind": users[0][1].kind, "name": users[0][1].name, "amount": _amount(users)}
        | {"shaders": {name: _use(each) for name, each in users}}
        for users in _by_need(needs)
    ]


def print_requirements(needs: ByShader, uncut: bool) -> None:
    print_line("requires")
    for at, users in enumerate(_by_need(needs)):
        print_line(spelled(users[0][1], _amount(users)), indent=2)
        if not at:  # this is the oldest version, which every shader needs at least
            continue
        for name, each in users if uncut else users[:_MAX_SHADERS]:
            stages = ", ".join(each.stages) or "layout"
            which = f"{count(each.permutations, 'permutation')} with {each.condition}" if each.condition else "always"
            amount = f", up to {each.amount:,}" if each.kind == "limit" and len(users) > 1 else ""
            print_line(f"{name} ({stages}): {which}{amount}", indent=4)
        if not uncut and len(users) > _MAX_SHADERS:
            print_line(f"and {count(len(users) - _MAX_SHADERS, 'more shader')}: --all lists them", indent=4)


def spelled(need: Requirement, amount: float | None) -> str:
    if need.kind == "version":
        return f"Vulkan {need.name}"
    return need.name if amount is None else f"{need.name} of {amount:,}"


def _by_need(needs: ByShader) -> list[list[tuple[str, Requirement]]]:
    """Returns the shaders that have each need. Versions come first, and limits last."""
    users: dict[tuple[bool, bool, str, str, float], list[tuple[str, Requirement]]] = defaultdict(list)
    for name, shader_needs in sorted(needs.items()):
        for each in shader_needs:
            size = each.amount if each.kind == "subgroup" else 0
            users[each.kind != "version", each.kind == "limit", each.kind, each.name, size or 0].append((name, each))
    return [users[key] for key in sorted(users)]


def _amount(users: list[tuple[str, Requirement]]) -> float | None:
    return max((each.amount for _, each in users if each.amount), default=None)


def _use(need: Requirement) -> dict[str, object]:
    return {name: getattr(need, name) for name in ("amount", "stages", "permutations", "condition", "axes")}
