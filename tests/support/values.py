"""Compute shaders that only compute: they read `word0`, `word1` and so on, and write words to `Found`."""

import struct

from support.gpu import unpack


def source_of(declarations, statements, inputs):
    words = [f"word{index}" for index in range(inputs)]
    return f"""
StructuredBuffer<uint> Given : register(t0);
RWStructuredBuffer<uint> Found : register(u0);
static uint {", ".join(f"{word} = Given[{index}]" for index, word in enumerate(words))};
{declarations}
[numthreads(1, 1, 1)] void CS()
{{
{statements}
}}
"""


def results(project, gpu, source, words, count, **settings):
    project.stages(source, **settings)
    given = struct.pack(f"<{len(words)}I", *(word % 2**32 for word in words))
    return unpack("I", gpu.dispatch(project.bundle, {"t0": given, "u0": bytes(4 * count)})["u0"])


def bits_of(number):
    return struct.unpack("<I", struct.pack("<f", number))[0]


def float_of(bits):
    return struct.unpack("<f", struct.pack("<I", bits))[0]
