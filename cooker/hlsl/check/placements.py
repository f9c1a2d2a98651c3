"""Reads a declarator's semantic, registers, packoffset and `vk::` attributes."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cooker.base.notes import ShaderFault
from cooker.hlsl.check import type_names
from cooker.hlsl.parse.registers import read_packoffset, read_registers
from cooker.hlsl.parse.syntax import Declarator, find_attribute
from cooker.hlsl.tree.symbols import Placement
from cooker.model.options import Slot

if TYPE_CHECKING:
    from cooker.hlsl.check.checker import Checker

MAX_LOCATION = 1024

_NOTHING = Placement()


def read_placement(checker: Checker, declarator: Declarator) -> Placement:
    if not declarator.attributes and not declarator.annotations:
        return _NOTHING
    registers, space = read_registers(declarator)
    semantic = next((each.name.upper() for each in declarator.annotations if each.arguments is None), None)
    if not declarator.attributes:
        return Placement(semantic, tuple(registers), space, read_packoffset(declarator))

    def numbers(name: str, limit: int = 2**31) -> list[int]:
        attribute = find_attribute(declarator.attributes, f"vk::{name}")
        if not attribute:
            return []
        if not attribute.arguments:
            raise ShaderFault(f"vk::{name} needs a number", attribute.at)
        what = f"the vk::{name} of '{declarator.name}'"
        return [type_names.integer(checker, each, what, range(limit)) for each in attribute.arguments]

    def number(name: str, limit: int = 2**31) -> int | None:
        return next(iter(numbers(name, limit)), None)

    def text(name: str) -> str | None:
        attribute = find_attribute(declarator.attributes, f"vk::{name}")
        return attribute.text() if attribute else None

    binding, offset, image_format = numbers("binding"), number("offset"), text("image_format")
    return Placement(
        semantic=semantic,
        registers=tuple(registers),
        space=space,
        offset=read_packoffset(declarator) if offset is None else offset,
        has_vk_offset=offset is not None,
        binding=Slot([*binding, 0][1], binding[0]) if binding else None,
        push_constant=text("push_constant") is not None,
        image_format=image_format and image_format.lower(),
        location=number("location", MAX_LOCATION),
        blend_index=number("index", MAX_LOCATION),
        builtin=text("builtin"),
        constant_id=number("constant_id"),
        input_attachment_index=number("input_attachment_index"),
        combined=text("combinedimagesampler") is not None,
        counter_binding=number("counter_binding"),
        is_record=any(text(name) is not None for name in ("shader_record_ext", "shader_record_nv", "shader_record")),
    )
