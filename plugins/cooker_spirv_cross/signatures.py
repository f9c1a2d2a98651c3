"""Lays out the varyings in SPIRV-Cross's HLSL, so that a vertex and a pixel stage agree on their registers.

Direct3D links by register. Its compilers pack each stage on its own, by the width, the interpolation and the order of
what that stage declares. So the position goes first, and then each location fills a register, used or not.
"""

import re
from collections.abc import Iterator

from msgspec import Struct

from cooker.sdk import ShaderFault, StageToExport

_VARYING = re.compile(r"((?:\w+ )*?)(\w+) (\w+)((?:\[\d+\])*) : TEXCOORD(\d+);")
_FIELD = re.compile(r"(\w+) (\w+)((?:\[\d+\])*);")
_NUMBERS = re.compile(r"^(\w+?)(?:([234])x)?([234])?$")
_COPY_OUT = re.compile(r"(?m)^    stage_output\.(?P<member>\w+) = (?P<value>.*);\n")
_COPY_IN = re.compile(r"(?m)^    (?P<value>.*) = stage_input\.(?P<member>\w+);\n")
_POSITION = "float4 gl_FragCoord : SV_Position;"
_PASSED_ON = re.compile(r": SV_(ClipDistance|CullDistance|RenderTargetArrayIndex|ViewportArrayIndex)")
_KINDS = {"SFLOAT": "float", "SINT": "nointerpolation int", "UINT": "nointerpolation uint"}


class _Row(Struct, frozen=True):
    """One location of a varying."""

    location: int
    scalar: str
    """The scalar type, with its interpolation modifiers."""
    width: int
    member: str
    path: str


def lay_out_varyings(hlsl: str, stage: StageToExport) -> str:
    writes = stage.stage == "vertex"
    struct = re.search(rf"struct SPIRV_Cross_{'Output' if writes else 'Input'}\n{{\n([^}}]*)}}", hlsl)
    if stage.stage == "compute" or not struct:
        return hlsl
    members = [line.strip() for line in struct[1].splitlines()]
    rows = [row for member in members if ": SV_" not in member for row in _rows(member, hlsl)]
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
    hlsl = hlsl[: struct.start(1)] + _lines(declared) + hlsl[struct.end(1) :]
    if writes:
        start = "    SPIRV_Cross_Output stage_output;\n"
        hlsl = hlsl.replace(start, start + _lines([f"stage_output.location{at} = 0;" for at in locations]))
    return _copy_by_rows(hlsl, rows, writes)


def _rows(member: str, hlsl: str) -> Iterator[_Row]:
    if not (match := _VARYING.fullmatch(member)):
        raise ShaderFault(f"the varying '{member}' has no register of its own in Direct3D")
    modifiers, kind, name, lengths, location = match.groups()
    for at, (path, scalar, width) in enumerate(_vectors(kind, lengths, hlsl), int(location)):
        yield _Row(at, modifiers + scalar, width, name, path)


def _vectors(kind: str, lengths: str, hlsl: str) -> list[tuple[str, str, int]]:
    """Returns the path, the scalar type and the width of each vector in a value. Slang wraps a matrix in a struct."""
    if struct := re.search(rf"struct {kind}\n{{\n([^}}]*)}}", hlsl):
        fields = _FIELD.findall(struct[1])
        vectors = [
            (f".{name}{path}", scalar, width)
            for of, name, sizes in fields
            for path, scalar, width in _vectors(of, sizes, hlsl)
        ]
    else:
        [(scalar, height, width)] = _NUMBERS.findall(kind)
        paths = [f"[{at}]" for at in range(int(height))] if height else [""]
        vectors = [(path, scalar, int(width or 1)) for path in paths]
    for length in reversed(re.findall(r"\d+", lengths)):
        vectors = [(f"[{at}]{path}", scalar, width) for at in range(int(length)) for path, scalar, width in vectors]
    return vectors


def _copy_by_rows(hlsl: str, rows: list[_Row], writes: bool) -> str:
    """Rewrites the entry point's copies of varyings so that each row goes to or from its own location.

    SPIRV-Cross's entry point copies each member from or to a global, in a line of its own.
    """

    def copies(line: re.Match[str]) -> str:
        statements = []
        for row in (each for each in rows if each.member == line["member"]):
            register, value = f"location{row.location}.{'xyzw'[: row.width]}", line["value"] + row.path
            statements.append(f"stage_output.{register} = {value};" if writes else f"{value} = stage_input.{register};")
        return _lines(statements) or line[0]

    return (_COPY_OUT if writes else _COPY_IN).sub(copies, hlsl)


def _lines(statements: list[str]) -> str:
    return "".join(f"    {each}\n" for each in statements)
