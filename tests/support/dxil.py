"""DXC's Direct3D back end, whose listing has Direct3D's offsets and its values of constant expressions."""

import re
import struct
from functools import cache

from cooker_dxc import library

_STORE = re.compile(r"call void @dx\.op\.rawBufferStore\.f32\(i32 140, [^,]*, i32 (\d+), i32 0, float ([^,]*),")


@cache
def _dxc():
    return library.Library()


def listing(source, *arguments):
    """Of the compute entry point CS."""
    code, log = _dxc().run(source, ["unit", "-T", "cs_6_6", "-E", "CS", "-HV", "2018", "-Vd", *arguments])
    assert code, log
    return disassemble(code)


def disassemble(code):
    return _dxc().disassemble(code)


def table(listing, title):
    """The rows under a heading of the listing, as lists of words."""
    rows = listing.partition(f"; {title}:")[2].partition("---\n")[2].partition(";\n")[0]
    return [row[1:].split() for row in rows.splitlines() if "no parameters" not in row]


def offsets(source, *arguments):
    """Of the members of all buffers, by name."""
    found = re.findall(r"(?m)^;\s+(?:\S.* )?(\w+)(?:\[\d+\])*;+\s+; Offset:\s+(\d+)", listing(source, *arguments))
    return {name: int(offset) for name, offset in found}


def stored(source, *arguments):
    """By index, what the shader stores in a RWStructuredBuffer<float>. None: the value is not a constant."""
    return {int(index): _number(text) for index, text in _STORE.findall(listing(source, *arguments))}


def _number(text):
    if text.startswith("0x"):
        return struct.unpack(">d", bytes.fromhex(text[2:]))[0]
    return None if text.startswith(("%", "undef")) else float(text)
