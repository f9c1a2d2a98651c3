"""Reads a shader's `stages`, `hit_groups` and `stream_output`."""

import re
from collections import Counter
from typing import get_args

from msgspec import Struct
from msgspec.structs import replace

from cooker.base.documents import Node
from cooker.model import stages
from cooker.model.defines import read_defines
from cooker.model.facts import split_semantic
from cooker.model.pipeline import HIT_STAGES, Group, GroupKind

STAGE_KEYS = ("source", "entry", "defines")
MAX_BUFFERS = 4

_OTHER_NAMES = {"fragment": "pixel", "frag": "pixel", "task": "amplification", "tesc": "hull", "tese": "domain"}
_TAKE_LISTS = ("raygen", "miss", "callable")


class StageSource(Struct, frozen=True):
    stage: str
    source: str
    """The source file, relative to the manifest."""
    entry: str
    defines: dict[str, str]
    """The defines of the shader, and those of the stage itself."""
    feeds_rasterizer: bool
    line: int
    suffix: str = ""
    """The end of the stage's label, which tells it from the pipeline's other stages of its kind."""
    stream_output: tuple[tuple[str, ...], ...] = ()

    @property
    def label(self) -> str:
        return self.stage + self.suffix

    @property
    def is_ready_made(self) -> bool:
        return self.source.lower().endswith(".spv")


def read_stages(name: str, node: Node, shader: dict[str, Node]) -> tuple[tuple[StageSource, ...], tuple[Group, ...]]:
    """Returns the stages in pipeline order, and the ray-tracing groups.

    There are groups only if the shader has lists of stages or hit groups.
    """
    stages_node = shader.get("stages") or node.like("")
    for theirs in _OTHER_NAMES.keys() & stages_node.mapping("stages").keys():
        stages_node.fail(f"the {theirs} stage is called '{_OTHER_NAMES[theirs]}' here", theirs)
    stage_nodes = stages_node.mapping("stages", stages.IN_PIPELINE_ORDER)
    if not stage_nodes and "hit_groups" not in shader:
        node.fail(f"shader '{name}' needs 'stages'")
    if not stages.share_a_pipeline(kinds := [*stage_nodes, *(["closesthit"] if "hit_groups" in shader else [])]):
        stages_node.fail(f"the stages {', '.join(kinds)} cannot be in one pipeline: make separate shaders of them")

    has_lists = any(isinstance(stage_nodes[each].value, list) for each in _TAKE_LISTS if each in stage_nodes)
    if "hit_groups" in shader or has_lists:
        sources, groups = _ray_tracing(stage_nodes, shader, node)
    else:
        sources = tuple(_read_stage(stage, stage_nodes[stage], shader) for stage in stages.in_order(stage_nodes))
        groups = ()
    last = stages.last_before_rasterizer(stage_nodes)
    if "stream_output" in shader and last in (None, "mesh"):
        shader["stream_output"].fail("'stream_output' needs a vertex, domain or geometry stage")
    buffers = _read_buffers(shader["stream_output"]) if "stream_output" in shader else ()
    feeder = {"feeds_rasterizer": True, "stream_output": buffers}
    return tuple(replace(each, **feeder) if each.stage == last else each for each in sources), groups


def _read_stage(stage: str, node: Node, shader: dict[str, Node]) -> StageSource:
    if isinstance(node.value, list) and stage == "pixel":
        node.fail("a list of pixel stages makes several shaders, so it is allowed only in a manifest")
    if isinstance(node.value, list):
        node.fail(
            f"the {stage} stage cannot be a list, since only pixel, {', '.join(_TAKE_LISTS)} take a list"
            + (": use 'hit_groups'" if stage in HIT_STAGES else "")
        )
    keys = {"entry": node} if isinstance(node.value, str) else node.mapping(f"stage {stage}", STAGE_KEYS)
    source = keys.get("source") or shader.get("source") or node.fail(f"stage {stage} needs a 'source'")
    entry = (keys.get("entry") or node.fail(f"stage {stage} needs an 'entry'")).name("the entry point")
    if not (entry.isascii() and entry.isidentifier()):
        node.fail(f"'{entry}' cannot be the name of an entry point")
    defines = read_defines(shader.get("defines"), "defines") | read_defines(keys.get("defines"), "defines")
    return StageSource(stage, source.path("source"), entry, defines, False, source.line)


def _ray_tracing(
    stage_nodes: dict[str, Node], shader: dict[str, Node], node: Node
) -> tuple[tuple[StageSource, ...], tuple[Group, ...]]:
    """Returns the stages and groups of a ray-tracing pipeline. A stage that several groups have is cooked once."""
    hits = {stage: stage_nodes[stage] for stage in HIT_STAGES if stage in stage_nodes}
    if hits and "hit_groups" in shader:
        shader["hit_groups"].fail(f"with 'hit_groups', the {next(iter(hits))} stage belongs in one of them")
    hit_groups = {"hit": hits} if hits else {}
    if "hit_groups" in shader:
        for name, each in shader["hit_groups"].mapping("hit_groups").items():
            hit_groups[name] = each.mapping(f"hit group '{name}'", HIT_STAGES)

    wanted: list[tuple[Group, dict[str, StageSource]]] = []
    for kind in get_args(GroupKind):
        if kind == "hit":
            for name, members in hit_groups.items():
                sources = {role: _read_stage(role, each, shader) for role, each in members.items()}
                wanted.append((Group(name=name, kind=kind), sources))
        if kind in stage_nodes:
            for each in _entries(stage_nodes[kind]):
                source = _read_stage(kind, each, shader)
                wanted.append((Group(name=source.entry, kind=kind), {"general": source}))
    distinct = {_identity(each): each for _, members in wanted for each in members.values()}
    order = sorted(distinct, key=lambda key: stages.RAY_TRACING.index(distinct[key].stage))
    if not 0 < len(order) <= stages.MAX_IN_A_PIPELINE:
        node.fail(f"a pipeline must have from 1 to {stages.MAX_IN_A_PIPELINE} stages, not {len(order)}")
    groups = (
        replace(group, **{role: order.index(_identity(each)) for role, each in members.items()})
        for group, members in wanted
    )
    return _labelled([distinct[key] for key in order]), tuple(groups)


def _entries(node: Node) -> list[Node]:
    return node.value if isinstance(node.value, list) else [node]


def _identity(source: StageSource) -> object:
    return source.stage, source.source, source.entry, frozenset(source.defines.items())


def _labelled(sources: list[StageSource]) -> tuple[StageSource, ...]:
    kinds, seen, labelled = Counter(each.stage for each in sources), Counter[tuple[str, str]](), []
    for each in sources:
        seen[each.stage, each.entry] += 1
        again = f":{count}" if (count := seen[each.stage, each.entry]) > 1 else ""
        labelled.append(replace(each, suffix=f":{each.entry}{again}") if kinds[each.stage] > 1 else each)
    return tuple(labelled)


def _read_buffers(node: Node) -> tuple[tuple[str, ...], ...]:
    buffers = node.items("stream_output")
    if not all(isinstance(each.value, list) for each in buffers) or len(buffers) > MAX_BUFFERS:
        node.fail(f"'stream_output' is a list of up to {MAX_BUFFERS} buffers, each a list: [[POSITION0, TEXCOORD0]]")
    captures = tuple(tuple(map(_read_capture, each.items("a buffer"))) for each in buffers)
    return captures if any(captures) else ()


def _read_capture(node: Node) -> str:
    text = node.name("an output")
    if text.isdecimal() and node.number("a gap", most=2048) % 4 == 0:
        return text
    if not (match := re.fullmatch(r"([A-Za-z_]\w*)(\.[xyzw]{1,4})?", text, re.ASCII)):
        node.fail(f"'{text}' is neither a semantic, such as COLOR0 or COLOR0.xy, nor a multiple of 4 bytes to skip")
    name, index = split_semantic(match[1])
    return f"{name}{index}{match[2] or ''}"
