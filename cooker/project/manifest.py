"""A manifest: shaders, their stages and their permutations."""

from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from cooker.base import documents
from cooker.base.documents import Node
from cooker.model.constants import SpecializedAxis
from cooker.model.pipeline import Group
from cooker.project.option_keys import OPTION_READERS, read_limits, read_paths, read_shared_sets
from cooker.project.permutations import Permutations, read_permutations
from cooker.project.specialize import read_specialized
from cooker.project.stage_keys import STAGE_KEYS, StageSource, read_stages
from cooker.project.tier import Tier

SHADER_KEYS = (
    *("source", "stages", "hit_groups", "stream_output", "defines", "permutations", "axes", "exclude"),
    *("specialize", "compiler", "include_dirs", "shared_sets", "limits", *OPTION_READERS),
)
_OF_PERMUTATIONS = ("permutations", "axes", "exclude", "specialize")
_LISTED_STAGE_KEYS = ("name", *STAGE_KEYS, *_OF_PERMUTATIONS)


class ShaderSource(Struct, frozen=True):
    name: str
    stages: tuple[StageSource, ...]
    """The shader's stages, in pipeline order."""
    groups: tuple[Group, ...]
    permutations: Permutations
    specialized: tuple[SpecializedAxis, ...]
    compiler: str | None
    include_dirs: tuple[Path, ...]
    options: dict[str, object]
    """The options that the shader sets for itself."""
    option_lines: dict[str, int]
    """The line of each of those options in the manifest."""
    shared_sets: dict[int, Path] | None
    limits: dict[str, int]
    manifest: Path
    line: int


def parse_manifest(data: bytes, path: Path, tier: Tier) -> tuple[ShaderSource, ...]:
    root = documents.parse(data, path)
    if isinstance(root.value, dict) and "manifests" in root.value:
        root.fail("this is a config, not a manifest: pass it with -c")
    shaders = root.mapping("a manifest", ("shaders",)).get("shaders") or root.fail("a manifest needs 'shaders'")
    return tuple(
        read_shader(*each, tier)
        for name, node in shaders.mapping("shaders").items()
        for each in _by_pixel_stage(name, node, shaders.key_lines.get(name, node.line))
    )


def _by_pixel_stage(name: str, node: Node, line: int) -> Iterator[tuple[str, Node, int]]:
    """Yields the name, keys and line of each shader that an entry stands for.

    A list of pixel stages makes a shader of each, which may add to the keys that they share.
    """
    stages = node.mapping(f"shader '{name}'", SHADER_KEYS).get("stages")
    pixels = stages.mapping("stages").get("pixel") if stages else None
    if not pixels or not isinstance(pixels.value, list):
        yield name, node, line
        return
    for item in pixels.value or pixels.fail("the list of pixel stages is empty"):
        keys = {"entry": item} if isinstance(item.value, str) else item.mapping("a pixel stage", _LISTED_STAGE_KEYS)
        own_name = (keys.get("name") or keys.get("entry") or item.fail("a pixel stage needs an 'entry'")).name("a name")
        stage = item.like({key: each for key, each in keys.items() if key in STAGE_KEYS})
        own = {key: keys[key] for key in _OF_PERMUTATIONS if key in keys} | {"stages": item.like({"pixel": stage})}
        yield f"{name}.{own_name}", documents.merged(node, item.like(own)), item.line


def read_shader(name: str, node: Node, line: int, tier: Tier) -> ShaderSource:
    if not name or not name.isprintable():
        node.fail("a shader's name must be printable text")
    keys = node.mapping(f"shader '{name}'", SHADER_KEYS)
    sources, groups = read_stages(name, node, keys)
    permutations = read_permutations(node, keys, tier)
    for axis in permutations.axes:
        if any(axis.name in source.defines for source in sources):
            keys.get("permutations", node).fail(f"{axis.name} is both an axis and a define", axis.name)
    return ShaderSource(
        name=name,
        stages=sources,
        groups=groups,
        permutations=permutations,
        specialized=read_specialized(keys["specialize"], permutations.axes) if "specialize" in keys else (),
        compiler=keys["compiler"].name("compiler") if "compiler" in keys else None,
        include_dirs=read_paths(keys["include_dirs"], "include_dirs") if "include_dirs" in keys else (),
        options={key: read(keys[key], key) for key, read in OPTION_READERS.items() if key in keys},
        option_lines={key: node.key_lines.get(key, keys[key].line) for key in OPTION_READERS if key in keys},
        shared_sets=read_shared_sets(keys["shared_sets"], "shared_sets") if "shared_sets" in keys else None,
        limits=read_limits(keys["limits"], "limits") if "limits" in keys else {},
        manifest=node.file,
        line=line,
    )
