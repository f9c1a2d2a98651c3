"""A manifest: shaders, their stages and their permutations."""

from pathlib import Path

from msgspec import Struct

from cooker.base import documents
from cooker.base.documents import Node
from cooker.model.pipeline import Group
from cooker.project.option_keys import OPTION_READERS, read_limits, read_shared_sets
from cooker.project.permutations import Permutations, read_permutations
from cooker.project.stage_keys import StageSource, read_stages

SHADER_KEYS = (
    *("source", "stages", "hit_groups", "stream_output", "defines", "permutations", "exclude"),
    *("compiler", "shared_sets", "limits", *OPTION_READERS),
)


class ShaderSource(Struct, frozen=True):
    name: str
    stages: tuple[StageSource, ...]
    """In pipeline order."""
    groups: tuple[Group, ...]
    permutations: Permutations
    compiler: str | None
    options: dict[str, object]
    """Those that it sets for itself."""
    shared_sets: dict[int, Path] | None
    limits: dict[str, int]
    manifest: Path
    line: int


def parse_manifest(data: bytes, path: Path) -> tuple[ShaderSource, ...]:
    root = documents.parse(data, path)
    if isinstance(root.value, dict) and "manifests" in root.value:
        root.fail("this is a config, not a manifest: pass it with -c")
    shaders = root.mapping("a manifest", ("shaders",)).get("shaders") or root.fail("a manifest needs 'shaders'")
    return tuple(
        _read_shader(name, node, shaders.key_lines.get(name, node.line))
        for name, node in shaders.mapping("shaders").items()
    )


def _read_shader(name: str, node: Node, line: int) -> ShaderSource:
    if not name or not name.isprintable():
        node.fail("a shader's name must be printable text")
    keys = node.mapping(f"shader '{name}'", SHADER_KEYS)
    sources, groups = read_stages(name, node, keys)
    permutations = read_permutations(keys.get("permutations"), keys.get("exclude"))
    for axis in permutations.axes:
        if any(axis.name in source.defines for source in sources):
            keys["permutations"].fail(f"{axis.name} is both an axis and a define", axis.name)
    return ShaderSource(
        name=name,
        stages=sources,
        groups=groups,
        permutations=permutations,
        compiler=keys["compiler"].name("compiler") if "compiler" in keys else None,
        options={key: read(keys[key], key) for key, read in OPTION_READERS.items() if key in keys},
        shared_sets=read_shared_sets(keys["shared_sets"], "shared_sets") if "shared_sets" in keys else None,
        limits=read_limits(keys["limits"], "limits") if "limits" in keys else {},
        manifest=node.file,
        line=line,
    )
