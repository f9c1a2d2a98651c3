"""Stages that complete a pipeline, for a shader that was cooked without its neighbours.

A driver links the stages, so it would drop an output that nobody reads, and fold an input that nobody writes. A
stand-in therefore reads all that comes to it, and writes values that no compiler can know. The empty stages of
runtime/tools/gpu would not do.
"""

import re
from collections.abc import Iterator, Mapping, Sequence

from cooker import _native
from cooker.gpu.driver import Unmeasurable
from cooker.model.header import Header, Varying
from cooker.model.stages import GRAPHICS, RAY_TRACING, kind_of

CONTROL_POINTS = 3
_MOST_CONTROL_POINTS = 32

# For each stage, its execution model, and the format of a built-in that differs between invocations.
_MODELS = {
    "vertex": ("Vertex", "VertexIndex", "R32_SINT"),
    "hull": ("TessellationControl", "PrimitiveId", "R32_SINT"),
    "domain": ("TessellationEvaluation", "TessCoord", "R32G32B32_SFLOAT"),
    "pixel": ("Fragment", "FragCoord", "R32G32B32A32_SFLOAT"),
}
_CONVERSIONS = {"SFLOAT": "FConvert", "SINT": "SConvert", "UINT": "UConvert"}
COLOR = Varying(semantic="SV_TARGET0", location=0, format="R32G32B32A32_SFLOAT")
_EMPTY_MESH = """
    OpCapability MeshShadingEXT
    OpExtension "SPV_EXT_mesh_shader"
    OpMemoryModel Logical GLSL450
    OpEntryPoint MeshEXT %main "main"
    OpExecutionMode %main LocalSize 1 1 1
    OpExecutionMode %main OutputVertices 3
    OpExecutionMode %main OutputPrimitivesEXT 1
    OpExecutionMode %main OutputTrianglesEXT
    %void = OpTypeVoid
    %signature = OpTypeFunction %void
    %main = OpFunction %void None %signature
    %start = OpLabel
    OpReturn
    OpFunctionEnd
"""


def stand_ins(headers: Mapping[str, Header]) -> Iterator[tuple[str, bytes]]:
    """Yields the kind and the module of each stage that the pipeline lacks. Their entry point is `main`."""
    kinds = set(map(kind_of, headers))
    if not kinds.isdisjoint(RAY_TRACING) and "raygen" not in kinds:
        raise Unmeasurable("a ray-tracing stage has a cost only in a pipeline with a raygen stage")
    if "amplification" in kinds and "mesh" not in kinds:
        if "pixel" in kinds:
            raise Unmeasurable("the pipeline lacks a mesh stage")
        yield "mesh", _native.assemble(_EMPTY_MESH, 2)
    elif kinds <= {*GRAPHICS, "amplification", "mesh"}:
        order = ["mesh" if "mesh" in kinds else "vertex"]
        order += ["hull", "domain"] if kinds & {"hull", "domain"} else []
        order += ["geometry", "pixel"] if "geometry" in kinds else ["pixel"]
        for before, kind, after in zip(["", *order], order, [*order[1:], ""], strict=False):
            reads = [each for each in headers[before].outputs if not each.stream] if before in headers else []
            if kind not in headers and (reads or kind != "pixel"):
                yield kind, _write(kind, reads, headers.get(after), is_last=after == "pixel")


def _write(kind: str, reads: Sequence[Varying], following: Header | None, is_last: bool) -> bytes:
    module = _Module(kind, (following and following.patch_control_points) or CONTROL_POINTS)
    _, builtin, format = _MODELS[kind]
    module.read(format, [f"BuiltIn {builtin}"])
    for each in reads:
        flat = ["Flat"] if kind == "pixel" and not re.match("R(16|32).*SFLOAT", each.format) else []
        module.read(each.format, _decorations(each) + flat, is_arrayed=kind != "pixel" and not each.patch)
    for each in [COLOR] if kind == "pixel" else following.inputs if following else ():
        module.write(each.format, _decorations(each), is_arrayed=kind == "hull" and not each.patch)
    if kind != "pixel":
        module.write(COLOR.format, ["BuiltIn Position"], is_arrayed=kind == "hull")
    if kind == "vertex" and not is_last and following and following.input_primitive == "point":
        module.write("R32_SFLOAT", ["BuiltIn PointSize"])
    return _native.assemble(module.text(), 0)


def _decorations(varying: Varying) -> list[str]:
    return [f"Location {varying.location}", *(["Patch"] if varying.patch else [])]


class _Module:
    """Builds a stand-in as SPIR-V text. It multiplies all inputs into one float, and writes multiples of that."""

    def __init__(self, kind: str, control_points: int) -> None:
        self._kind, self._control_points = kind, control_points
        self._capabilities = {"Tessellation" if kind in ("hull", "domain") else "Shader"}
        self._interface: list[str] = []
        self._decorations: list[str] = []
        self._globals: dict[str, str] = {}
        self._body: list[str] = []
        self._product = self._constant(1.0)
        self._own_point = self._load("R32_SINT", ["BuiltIn InvocationId"], False) if kind == "hull" else ""

    def read(self, format: str, decorations: list[str], is_arrayed: bool = False) -> None:
        kind, bits, count = _parse(format)
        value = self._convert(self._load(format, decorations, is_arrayed), kind, bits, 32, count)
        if kind != "SFLOAT":
            value = self._emit(f"OpBitcast {self._type('SFLOAT', 32, count)} {value}")
        if count > 1:
            value = self._emit(f"OpDot {self._type()} {value} {value}")
        self._product = self._emit(f"OpFMul {self._type()} {self._product} {value}")

    def write(self, format: str, decorations: list[str], is_arrayed: bool = False) -> None:
        kind, bits, count = _parse(format)
        factors = [self._constant(len(self._body) + at + 0.5) for at in range(count)]
        parts = [self._emit(f"OpFMul {self._type()} {self._product} {each}") for each in factors]
        value = parts[0]
        if count > 1:
            value = self._emit(f"OpCompositeConstruct {self._type('SFLOAT', 32, count)} {' '.join(parts)}")
        if kind != "SFLOAT":
            value = self._emit(f"OpBitcast {self._type(kind, 32, count)} {value}")
        length = self._control_points if is_arrayed else 0
        pointer = self._pointer("Output", format, decorations, length, self._own_point)
        self._body.append(f"OpStore {pointer} {self._convert(value, kind, 32, bits, count)}")

    def text(self) -> str:
        modes = {"hull": [f"OutputVertices {self._control_points}"], "pixel": ["OriginUpperLeft"]}.get(self._kind, [])
        has_16_bits = "StorageInputOutput16" in self._capabilities
        lines = [
            *(f"OpCapability {each}" for each in sorted(self._capabilities)),
            'OpExtension "SPV_KHR_16bit_storage"' if has_16_bits else "",
            "OpMemoryModel Logical GLSL450",
            f'OpEntryPoint {_MODELS[self._kind][0]} %main "main" {" ".join(self._interface)}',
            *(f"OpExecutionMode %main {each}" for each in modes),
            *self._decorations,
            *("%void = OpTypeVoid", "%signature = OpTypeFunction %void"),
            *(f"{name} = {definition}" for definition, name in self._globals.items()),
            *("%main = OpFunction %void None %signature", "%start = OpLabel"),
            *self._body,
            *("OpReturn", "OpFunctionEnd"),
        ]
        return "\n".join(lines)

    def _load(self, format: str, decorations: list[str], is_arrayed: bool) -> str:
        length, first = _MOST_CONTROL_POINTS if is_arrayed else 0, self._constant(0)
        pointer = self._pointer("Input", format, decorations, length, first)
        return self._emit(f"OpLoad {self._type(*_parse(format))} {pointer}")

    def _pointer(self, storage: str, format: str, decorations: list[str], length: int, index: str) -> str:
        """Declares a variable, and returns a pointer to it. With a `length`, it points to the element at `index`."""
        element = self._type(*_parse(format))
        whole = self._declare(f"OpTypeArray {element} {self._constant(length)}") if length else element
        pointer = self._declare(f"OpTypePointer {storage} {whole}")
        variable = self._declare(f"OpVariable {pointer} {storage} ; number {len(self._interface)}")
        self._interface.append(variable)
        self._decorations += (f"OpDecorate {variable} {each}" for each in decorations)
        if not length:
            return variable
        return self._emit(f"OpAccessChain {self._declare(f'OpTypePointer {storage} {element}')} {variable} {index}")

    def _convert(self, value: str, kind: str, bits: int, wanted: int, count: int) -> str:
        return (
            value if bits == wanted else self._emit(f"Op{_CONVERSIONS[kind]} {self._type(kind, wanted, count)} {value}")
        )

    def _type(self, kind: str = "SFLOAT", bits: int = 32, count: int = 1) -> str:
        if bits != 32:
            self._capabilities.add("StorageInputOutput16" if bits == 16 else "Float64" if kind == "SFLOAT" else "Int64")
        scalar = self._declare(f"OpTypeFloat {bits}" if kind == "SFLOAT" else f"OpTypeInt {bits} {int(kind == 'SINT')}")
        return self._declare(f"OpTypeVector {scalar} {count}") if count > 1 else scalar

    def _constant(self, value: float) -> str:
        return self._declare(f"OpConstant {self._type('SINT' if isinstance(value, int) else 'SFLOAT')} {value}")

    def _declare(self, definition: str) -> str:
        return self._globals.setdefault(definition, f"%global{len(self._globals)}")

    def _emit(self, instruction: str) -> str:
        self._body.append(f"%local{len(self._body)} = {instruction}")
        return f"%local{len(self._body) - 1}"


def _parse(format: str) -> tuple[str, int, int]:
    """Returns the format's numeric kind, the bits in a channel, and the number of channels."""
    channels, kind = format.split("_")
    sizes = re.findall(r"\d+", channels)
    return kind, int(sizes[0]), len(sizes)
