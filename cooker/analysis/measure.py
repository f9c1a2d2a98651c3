"""The size of a module's code."""

from msgspec import Struct

from cooker.base.errors import BundleError
from cooker.base.notes import ShaderFault
from cooker.bundle.reader import Permutation, Shader, Stage
from cooker.spirv.enums import Op
from cooker.spirv.module import HEADER_WORDS, to_words

_SAMPLES = {
    *range(Op.ImageSampleImplicitLod, Op.ImageDrefGather + 1),
    *range(Op.ImageSparseSampleImplicitLod, Op.ImageSparseDrefGather + 1),
}


class Measure(Struct, frozen=True):
    instructions: int
    """The number of instructions in functions, not counting OpLine and OpNoLine."""
    samples: int
    """The number of texture samples, gathers and loads in the code. Those in a loop count once."""


class Footprint(Struct, frozen=True):
    """The number and the size of some distinct modules."""

    modules: int
    bytes: int
    stored_bytes: int
    """The modules' share of the file, after compression."""


def measure(spirv: bytes) -> Measure:
    try:
        words, at = to_words(spirv), HEADER_WORDS
    except ShaderFault as fault:
        raise BundleError(str(fault)) from None
    instructions = samples = 0
    while at < len(words):
        op = words[at] & 0xFFFF
        instructions += op == Op.Function or (instructions > 0 and op not in (Op.Line, Op.NoLine))
        samples += op in _SAMPLES
        at += max(words[at] >> 16, 1)
    return Measure(instructions, samples)


class Measures:
    """Measures each module once."""

    def __init__(self) -> None:
        self._known: dict[tuple[object, int], Measure] = {}

    def __call__(self, stage: Stage) -> Measure:
        if (key := (stage._stack, stage._module)) not in self._known:
            self._known[key] = measure(stage.spirv)
        return self._known[key]


def footprint(shader: Shader, permutations: list[Permutation]) -> Footprint:
    blobs = [shader._stack.blob(module) for module in {module for each in permutations for module in each._blobs[::2]}]
    return Footprint(
        len(blobs), sum(blob.size for blob in blobs), round(sum(blob.layer.stored_share(blob) for blob in blobs))
    )
