"""Generates cooker/spirv/enums.py from the grammars of SPIRV-Headers."""

import json
import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

_KINDS = (
    *("SourceLanguage", "ExecutionModel", "ExecutionMode", "StorageClass", "Scope", "Dim", "ImageFormat"),
    *("Decoration", "BuiltIn", "Capability"),
)
_OF_ONE_VENDOR = re.compile(r"(ALTERA|AMDX?|ARM|HUAWEI|INTEL|NVX?|QCOM|VALVE)$")


def python(grammars: Path, vulkan_capabilities: Collection[str]) -> str:
    core = _read(grammars / "spirv.core.grammar.json")
    kinds = {kind["kind"]: kind.get("enumerants") for kind in core["operand_kinds"]}

    def members(entries: list[dict[str, Any]], kind: str) -> Iterator[tuple[str, int]]:
        for each in entries:
            name = each.get("enumerant") or each["opname"].removeprefix("Op")
            enabling = [name] if kind == "Capability" else each.get("capabilities") or ["Shader"]
            is_wanted = kind == "Capability" or not _OF_ONE_VENDOR.search(name)
            if is_wanted and any(capability in vulkan_capabilities for capability in enabling):
                yield kind + name if name[0].isdigit() else name, each["opcode" if "opcode" in each else "value"]

    enums = {"Op": members(core["instructions"], "Op"), **{kind: members(kinds[kind], kind) for kind in _KINDS}}
    enums["GlslFunction"] = members(_read(grammars / "extinst.glsl.std.450.grammar.json")["instructions"], "Op")
    debug = _read(grammars / "extinst.nonsemantic.shader.debuginfo.100.grammar.json")
    enums["DebugOp"] = ((each["opname"].removeprefix("Debug"), each["opcode"]) for each in debug["instructions"])
    [encodings] = (each["enumerants"] for each in debug["operand_kinds"] if each["kind"].endswith("AttributeEncoding"))
    enums["DebugEncoding"] = members(encodings, "DebugEncoding")
    lines = [
        '"""SPIR-V\'s numbers that Vulkan allows, less vendors\' operations. scripts/tables.py writes this file."""',
        "\nfrom enum import IntEnum\n",
        f"MAGIC = {core['magic_number']}",
    ]
    for kind, entries in enums.items():
        lines += [f"\n\nclass {kind}(IntEnum):", *(f"    {name} = {value}" for name, value in entries)]
    lines += [
        "\n\n# Among the operands of a debug instruction: where its source, its lines and its columns are.",
        "DEBUG_PLACES: dict[int, tuple[tuple[int, ...], ...]] = {",
    ]
    for each in debug["instructions"]:
        names = [operand.get("name", "").strip("'") for operand in each.get("operands", ())]
        places = [
            [at for at, name in enumerate(names) if word in name.split()] for word in ("Source", "Line", "Column")
        ]
        if places[0] or places[1]:
            lines.append(f"    DebugOp.{each['opname'].removeprefix('Debug')}: {tuple(map(tuple, places))},")
    return "\n".join([*lines, "}", ""])


def capability_numbers(grammars: Path) -> dict[str, int]:
    """Returns the number of each capability, under its name and under each of its aliases."""
    [kind] = (
        each for each in _read(grammars / "spirv.core.grammar.json")["operand_kinds"] if each["kind"] == "Capability"
    )
    return {
        name: each["value"] for each in kind["enumerants"] for name in (each["enumerant"], *each.get("aliases", ()))
    }


def _read(file: Path) -> Any:
    return json.loads(file.read_bytes())
