"""Reads the keys that shape a module. A config may have them, and so may one shader."""

import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, get_args

from cooker.base.documents import Node
from cooker.base.notes import ShaderFault
from cooker.model.limits import GUARANTEED
from cooker.model.options import (
    HEAP_TYPES,
    Arithmetic,
    AutoBindings,
    BindingFlag,
    DrawIds,
    Heap,
    Heaps,
    HlslVersion,
    Layout,
    Optimize,
    Packing,
    Remap,
    Shifts,
    Slot,
    VulkanVersion,
)

Reader = Callable[[Node, str], Any]

MAX_SET = 31
_IN_A_HEAP = (*HEAP_TYPES, "acceleration_structure_khr")


def read_path(node: Node, key: str) -> Path:
    return Path(os.path.normpath(node.file.parent / os.path.expanduser(node.path(key))))


def read_paths(node: Node, key: str) -> tuple[Path, ...]:
    return tuple(read_path(item, key) for item in node.items(key))


def read_limits(node: Node, key: str) -> dict[str, int]:
    return {name: limit.number(name) for name, limit in node.mapping(key, GUARANTEED).items()}


def read_shared_sets(node: Node, key: str) -> dict[int, Path]:
    files = node.mapping(key).items()
    return {each.like(text).number("a set", most=MAX_SET): read_path(each, key) for text, each in files}


def _shifts(node: Node, key: str) -> Shifts:
    return Shifts(**{name: shift.number(name) for name, shift in node.mapping(key, Shifts.__struct_fields__).items()})


def _register(text: str) -> str | None:
    match = re.fullmatch(r"([btsu])([0-9]{1,9})(?: *, *space([0-9]{1,9}))?", text.lower())
    return match and f"{match[1]}{int(match[2])}" + (f", space{int(match[3])}" if int(match[3] or 0) else "")


def _remapped_registers(node: Node) -> dict[str, Slot]:
    slots: dict[str, Slot] = {}
    for text, target in node.mapping("registers").items():
        register = _register(text) or node.fail(f"'{text}' is not a register, such as t3 or 't3, space1'", text)
        if register in slots:
            node.fail(f"{register} is remapped twice", text)
        place = target.mapping(f"the remap of {text}", Slot.__struct_fields__)
        if len(place) != len(Slot.__struct_fields__):
            target.fail(f"the remap of {text} needs a set and a binding")
        slots[register] = Slot(place["set"].number("set"), place["binding"].number("binding"))
    return slots


def _remapped_inputs(node: Node) -> dict[str, int]:
    locations: dict[str, int] = {}
    for text, location in node.mapping("vertex_inputs").items():
        semantic = text.upper() if text[-1:].isdigit() else f"{text.upper()}0"
        if semantic in locations:
            node.fail(f"{semantic} is remapped twice", text)
        locations[semantic] = location.number(text, most=255)
    return locations


def _remap(node: Node, key: str) -> Remap:
    table = node.mapping(key, Remap.__struct_fields__)
    absent = node.like("")
    cbuffers = [item.name("a cbuffer") for item in table.get("push_constants", absent).items("push_constants")]
    return Remap(
        registers=_remapped_registers(table.get("registers", absent)),
        push_constants=tuple(_register(cbuffer) or cbuffer for cbuffer in cbuffers),
        vertex_inputs=_remapped_inputs(table.get("vertex_inputs", absent)),
        plugin=table["plugin"].name("plugin") if "plugin" in table else None,
    )


def _choices(node: Node, key: str, choices: Sequence[str]) -> tuple[str, ...]:
    chosen = {item.choice(key, choices) for item in node.items(key)}
    return tuple(each for each in choices if each in chosen)


def _heaps(node: Node, key: str) -> Heaps:
    heaps = {}
    for name, heap in node.mapping(key, Heaps.__struct_fields__).items():
        keys = heap.mapping(f"the heap of {name}", Heap.__struct_fields__[: 4 if name == "resources" else 3])
        if "set" not in keys or "binding" not in keys:
            heap.fail(f"the heap of {name} needs a set and a binding")
        count = keys["count"].number("count", least=2) if "count" in keys else 0
        types = _choices(keys["types"], "types", _IN_A_HEAP) if "types" in keys else ()
        heaps[name] = Heap(keys["set"].number("set", most=MAX_SET), keys["binding"].number("binding"), count, types)
    if len({(each.set, each.binding) for each in heaps.values()}) < len(heaps):
        node.fail("the two heaps have the same set and binding, but need a binding each")
    return Heaps(**heaps)


def _root_signature(node: Node, key: str) -> str:
    from cooker.layout.root_signature import parse  # few configs need it

    try:
        parse(text := node.text(key))
    except ShaderFault as fault:
        node.fail(str(fault))
    return text


def _shader_model(node: Node, key: str) -> str:
    if not re.fullmatch(r"5[._][01]|6[._][0-9]{1,2}", text := node.text(key)):
        node.fail(f"'{text}' is not a shader model: write one such as 6.6")
    return text.replace("_", ".")


def _arguments(node: Node, key: str) -> tuple[str, ...]:
    """Reads a compiler's arguments. An option and its value may be one item, as on a command line."""
    return tuple(word for item in node.items(key) for word in item.name(key).split())


def one_of(literal: object) -> Reader:
    return lambda node, key: node.choice(key, get_args(literal))


OPTION_READERS: dict[str, Reader] = {
    "vulkan": one_of(VulkanVersion),
    "optimize": one_of(Optimize),
    "debug_info": Node.flag,
    "strip": Node.flag,
    "layout": one_of(Layout),
    "packing": one_of(Packing),
    "invert_y": Node.flag,
    "dynamic_uniform_buffers": Node.flag,
    "shifts": _shifts,
    "remap": _remap,
    "heaps": _heaps,
    "bindless": lambda node, key: _choices(node, key, get_args(BindingFlag)),
    "root_signature": _root_signature,
    "shader_model": _shader_model,
    "compiler_args": _arguments,
    "short_circuit": Node.flag,
    "auto_bindings": one_of(AutoBindings),
    "row_major": Node.flag,
    "debug_variables": Node.flag,
    "draw_ids": one_of(DrawIds),
    "arithmetic": one_of(Arithmetic),
    "hlsl_version": lambda node, key: int(node.choice(key, [str(each) for each in get_args(HlslVersion)])),
    "native_16bit": Node.flag,
}
