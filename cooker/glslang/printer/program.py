"""Prints the whole text of a stage."""

from collections.abc import Callable

from msgspec import Struct

from cooker.glslang.printer.globals import port_declaration
from cooker.glslang.printer.needs import Needs
from cooker.glslang.printer.routines import print_routine
from cooker.glslang.printer.types import TypePrinter
from cooker.lowered.program import Stage
from cooker.model.stages import CLASSIC
from cooker.spirv.enums import StorageClass

_EXTENSIONS = "spirv_intrinsics control_flow_attributes nonuniform_qualifier debug_printf"
_FOR_SIZED_TYPES = "shader_explicit_arithmetic_types shader_image_int64 shader_atomic_int64"
# GLSL requires these layouts. `complete` replaces the execution modes that they give.
_LAYOUTS = {
    "hull": ["layout(vertices = 1) out;"],
    "domain": ["layout(triangles) in;"],
    "geometry": ["layout(points) in;", "layout(points, max_vertices = 1) out;"],
}


class Printout(Struct):
    text: str
    needs: Needs


def print_stage(stage: Stage, token_at: Callable[[int], int | None] | None = None) -> Printout:
    """Prints a stage as GLSL. With `token_at`, the line number of each statement is the index of its token, from 1."""
    printer, code = TypePrinter(), list[str]()
    needs = printer.needs
    for routine in stage.routines:
        printed = print_routine(routine, routine is stage.routines[-1])
        needs.add(printed.needs)
        code.append("")
        if not token_at:
            code.append(printed.text)
            continue
        for at, line in printed.lines:
            token = token_at(at)
            code.append(line if token is None else f"#line {token + 1}\n{line}")
    ports = [port_declaration(printer, port, stage.kind) for port in needs.ports.values()]
    # GLSL refuses a large constant id, and one that is used twice. So these are numbered, and `complete` puts in the
    # true ids.
    constants = [
        f"layout(constant_id = {number}) const {printer.qualified(each.type)} {name} = "
        f"{printer.literal(each.type, iter([each.default]))};"
        for number, (name, each) in enumerate(needs.specializations.items())
    ]
    lines = [
        *_preamble(stage_in_glsl(stage.kind), needs),
        "",
        *constants,
        *needs.declarations.values(),
        *ports,
        *code,
        "",
    ]
    return Printout("\n".join(lines), needs)


def stage_in_glsl(kind: str) -> str:
    """Returns the kind of stage that glslang is asked to compile.

    A mesh or a ray-tracing stage is compiled as a compute stage, since all that is special in it is printed as
    intrinsics. `complete` then sets its true kind.
    """
    return kind if kind in CLASSIC else "compute"


def _preamble(stage: str, needs: Needs) -> list[str]:
    """Returns the first lines of the GLSL.

    They ask for version 430 where that is enough. It has far fewer built-in functions, so glslang sets it up faster.
    """
    extensions = f"{_EXTENSIONS} {_FOR_SIZED_TYPES}" if needs.has_sized_types else _EXTENSIONS
    extensions += "".join(f" {each}" for each in sorted(needs.extensions))
    return [
        f"#version {450 if needs.has_sized_types or needs.extensions else 430}",
        *(f"#extension GL_EXT_{name} : require" for name in extensions.split()),
        *([] if stage == "compute" else [f"#define shared spirv_storage_class({StorageClass.Workgroup:d})"]),
        "precision highp float;",
        "precision highp int;",
        *_LAYOUTS.get(stage, ()),
    ]
