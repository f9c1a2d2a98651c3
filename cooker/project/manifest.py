"""A manifest: shaders, their stages and their permutations."""

from pathlib import Path

from msgspec import Struct

from cooker.base import documents
from cooker.base.documents import Node
from cooker.model import stages
from cooker.model.defines import read_defines
from cooker.project.permutations import Permutations, read_permutations

SHADER_KEYS = ("source", "stages", "defines", "permutations", "exclude", "compiler")
STAGE_KEYS = ("source", "entry", "defines")
_OTHER_NAMES = {"fragment": "pixel", "frag": "pixel", "task": "amplification", "tesc": "hull", "tese": "domain"}


class StageSource(Struct, frozen=True):
    stage: str
    source: str
    """Relative to the manifest."""
    entry: str
    defines: dict[str, str]
    """The shader's and the stage's own."""
    feeds_rasterizer: bool
    line: int

    @property
    def is_ready_made(self) -> bool:
        return self.source.lower().endswith(".spv")


class ShaderSource(Struct, frozen=True):
    name: str
    stages: tuple[StageSource, ...]
    """In pipeline order."""
    permutations: Permutations
    compiler: str | None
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
    for theirs in _OTHER_NAMES.keys() & keys["stages"].mapping("stages").keys() if "stages" in keys else ():
        keys["stages"].fail(f"the {theirs} stage is called '{_OTHER_NAMES[theirs]}' here", theirs)
    listed = keys["stages"].mapping("stages", stages.IN_PIPELINE_ORDER) if "stages" in keys else {}
    if not listed:
        node.fail(f"shader '{name}' needs 'stages'")
    if not stages.share_a_pipeline(listed):
        keys["stages"].fail(f"the stages {', '.join(listed)} cannot be in one pipeline: make separate shaders of them")

    permutations = read_permutations(keys.get("permutations"), keys.get("exclude"))
    sources = tuple(_read_stage(stage, listed[stage], keys) for stage in stages.IN_PIPELINE_ORDER if stage in listed)
    for axis in permutations.axes:
        if any(axis.name in source.defines for source in sources):
            keys["permutations"].fail(f"{axis.name} is both an axis and a define", axis.name)
    compiler = keys["compiler"].name("compiler") if "compiler" in keys else None
    return ShaderSource(name, sources, permutations, compiler, node.file, line)


def _read_stage(stage: str, node: Node, shader: dict[str, Node]) -> StageSource:
    keys = {"entry": node} if isinstance(node.value, str) else node.mapping(f"stage {stage}", STAGE_KEYS)
    source = keys.get("source") or shader.get("source") or node.fail(f"stage {stage} needs a 'source'")
    entry = (keys.get("entry") or node.fail(f"stage {stage} needs an 'entry'")).name("the entry point")
    if not (entry.isascii() and entry.isidentifier()):
        node.fail(f"'{entry}' cannot be the name of an entry point")
    defines = read_defines(shader.get("defines"), "defines") | read_defines(keys.get("defines"), "defines")
    is_last = stage == stages.last_before_rasterizer(shader["stages"].mapping("stages"))
    return StageSource(stage, source.path("source"), entry, defines, is_last, source.line)
