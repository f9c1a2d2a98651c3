"""Lays out the varyings in SPIRV-Cross's HLSL, so that a vertex and a pixel stage agree on their registers.

Direct3D links by register, and its compilers pack each stage apart, by the width, the interpolation and the order of
what that stage declares. So the position goes first, and then each location fills a register, used or not.
"""

import re
from collections.abc import Iterator

from msgspec import Struct

from cooker.sdk import ShaderFault, StageToExport

_MEMBER = re.compile(r"((?:\w+ )*?)(\w+?)(?:([234])x)?([234])? (\w+)((?:\[\d+\])*) : TEXCOORD(\d+);")
_COPY_OUT = re.compile(r"(?m)^    stage_output\.(?P<member>\w+) = (?P<value>.*);\n")
_COPY_IN = re.compile(r"(?m)^    (?P<value>.*) = stage_input\.(?P<member>\w+);\n")
_POSITION = "float4 gl_FragCoord : SV_Position;"
_PASSED_ON = re.compile(r": SV_(ClipDistance|CullDistance|RenderTargetArrayIndex|ViewportArrayIndex)")
_KINDS = {"SFLOAT": "float", "SINT": "nointerpolation int", "UINT": "nointerpolation uint"}


class _Row(Struct, frozen=True):
    """One location of a varying."""

    location: int
    scalar: str
    """With its modifiers."""
    width: int
    member: str
    subscript: str


def lay_out_varyings(hlsl: str, stage: StageToExport) -> str:
    writes = stage.stage == "vertex"
    found = re.search(rf"struct SPIRV_Cross_{'Output' if writes else 'Input'}\n{{\n([^}}]*)}}", hlsl)
    if stage.stage == "compute" or not found:
        return hlsl
    members = [line.strip() for line in found[1].splitlines()]
    rows = [row for member in members if ": SV_" not in member for row in _rows(member)]
    scalars = {each.location: _KINDS[each.format.split("_")[1]] for each in stage.fed_by}
    scalars |= {row.location: row.scalar for row in rows}
    locations = range(max(scalars, default=-1) + 1)

    position = [each for each in members if ": SV_Position" in each]
    others = [each for each in members if ": SV_" in each and each not in position]
    declared = [
        *(position or ([] if writes else [_POSITION])),
        *(f"{scalars.get(at, 'float')}4 location{at} : TEXCOORD{at};" for at in locations),
        *sorted(others, key=lambda each: not _PASSED_ON.search(each)),
    ]
    hlsl = hlsl[: found.start(1)] + _lines(declared) + hlsl[found.end(1) :]
    if writes:
        start = "    SPIRV_Cross_Output stage_output;\n"
        hlsl = hlsl.replace(start, start + _lines([f"stage_output.location{at} = 0;" for at in locations]))
    return _copy_by_rows(hlsl, rows, writes)


def _rows(member: str) -> Iterator[_Row]:
    if not (match := _MEMBER.fullmatch(member)):
        raise ShaderFault(f"the varying '{member}' has no register of its own in Direct3D")
    modifiers, scalar, height, width, name, lengths, location = match.groups()
    subscripts = [""]
    for length in re.findall(r"\d+", f"{lengths} {height or ''}"):
        subscripts = [f"{each}[{at}]" for each in subscripts for at in range(int(length))]
    for at, subscript in enumerate(subscripts, int(location)):
        yield _Row(at, modifiers + scalar, int(width or 1), name, subscript)


def _copy_by_rows(hlsl: str, rows: list[_Row], writes: bool) -> str:
    """SPIRV-Cross's entry point copies each member from or to a global, in a line of its own."""

    def copies(line: re.Match[str]) -> str:
        statements = []
        for row in (each for each in rows if each.member == line["member"]):
            register, value = f"location{row.location}.{'xyzw'[: row.width]}", line["value"] + row.subscript
            statements.append(f"stage_output.{register} = {value};" if writes else f"{value} = stage_input.{register};")
        return _lines(statements) or line[0]

    return (_COPY_OUT if writes else _COPY_IN).sub(copies, hlsl)


def _lines(statements: list[str]) -> str:
    return "".join(f"    {each}\n" for each in statements)
