"""Compiles exported HLSL to DXIL, and checks the result against the binding map through DXC's disassembly."""

import re

from msgspec.structs import replace

from cooker.sdk import ShaderFault, StageToExport, Translation
from cooker_dxc.library import Library

_HASH = slice(4, 20)  # these bytes of a container stay zero unless a validator signs it
_BOUND = re.compile(r"(?m)^; (\S+) .* (?:CB|T|S|U)\d+ *c?([btsu])(\d+)(?:,space(\d+))? *( \d+|unbounded)$")
_ATTRIBUTE = re.compile(r"(?m)^; (\w+) +(\d+) .* NONE ")
_UNSIGNED = "this DXC does not sign DXIL, so Direct3D 12 may refuse it: put its dxil library beside it, or use DXC 1.9"


def to_dxil(dxc: Library, hlsl: Translation, stage: StageToExport, model: str, has_16_bits: bool) -> Translation:
    assert isinstance(hlsl.code, str)
    # SPIRV-Cross applies ?: and && to vectors, which HLSL 2021 forbids.
    arguments = ["exported.hlsl", "-T", f"{stage.stage[0]}s_{model.replace('.', '_')}", "-HV", "2018"]
    dxil, log = dxc.run(hlsl.code, [*arguments, "-enable-16bit-types"] if has_16_bits else arguments)
    if not dxil:
        errors = re.findall(r"(?m)\berror: (.*)", log)
        raise ShaderFault(f"DXC: {' '.join(errors[:2]) or log.strip()}")
    listing = dxc.disassemble(dxil)
    _check_bindings(listing, hlsl)
    if stage.stage == "vertex":
        _check_attributes(listing, stage)
    return replace(hlsl, code=dxil, warnings=() if any(dxil[_HASH]) else (_UNSIGNED,))


def _check_bindings(listing: str, hlsl: Translation) -> None:
    mapped = {(each.kind, each.slot, each.space, each.count) for each in hlsl.bindings}
    for name, kind, slot, space, count in _BOUND.findall(listing):
        if (kind, int(slot), int(space or 0), 0 if count == "unbounded" else int(count)) not in mapped:
            raise ShaderFault(f"DXC put '{name}' at {kind}{slot} in space {space or 0}, which the binding map lacks")


def _check_attributes(listing: str, stage: StageToExport) -> None:
    inputs = listing.partition("; Output signature:")[0]
    known = {each.semantic.upper() for each in stage.header.inputs}
    for name, index in _ATTRIBUTE.findall(inputs):
        if f"{name}{index}".upper() not in known:
            raise ShaderFault(f"DXC reads the attribute {name}{index}, which the header lacks")
