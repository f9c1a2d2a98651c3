"""Gives each message its place in the user's files, and reports it once, with the permutations that trigger it."""

import os
from collections.abc import Iterator, Mapping
from functools import lru_cache

from msgspec import msgpack
from msgspec.structs import replace

from cooker.base.errors import Diagnostic
from cooker.base.files import source_line
from cooker.base.notes import Note
from cooker.cooking.steps.recipe import PreparedStage, Recipe
from cooker.cooking.steps.shader_plan import ShaderPlan
from cooker.hlsl import places
from cooker.hlsl.chunks import Span
from cooker.hlsl.includes import DEFINES_LABEL
from cooker.model.axes import Row
from cooker.model.conditions import describe

_CHAIN_END = 3


def locate(note: Note, prepared: PreparedStage, subjects: Mapping[str, int], recipe: Recipe, line: int) -> Diagnostic:
    """Gives a note its file and line.

    The place is the note's token, or else its subject, or else the entry point, or else the stage's `line` in the
    manifest.
    """
    if note.topic:
        return replace(locate(replace(note, topic=None), prepared, subjects, recipe, line), topic=note.topic)
    if note.instances:
        note = replace(note, message=f"{note.message} ({_chain(note, prepared, recipe, line)})", instances=())
    subject = note.subject or ""
    while subject and subject not in subjects:  # go from a member to the struct or buffer that holds it
        subject = subject.rpartition(".")[0]
    token = subjects.get(subject) if note.token is None else note.token
    if token is None and prepared.unit:
        tokens = prepared.unit.code.split("\n")
        token = max((at for at, each in enumerate(tokens) if each == prepared.unit.entry), default=None)
    if token is None:
        return Diagnostic(note.severity, recipe.manifest, line, note.message)
    origin = places.locate(_decoded(prepared.spans), token)
    path = prepared.paths.get(origin.label)
    if not path:
        place = (recipe.manifest, line) if origin.label == DEFINES_LABEL else (origin.label, origin.line)
        return Diagnostic(note.severity, *place, note.message)
    text = recipe.search.in_memory.get(path)
    written = (
        source_line(path, origin.line) if text is None else "".join(text.split("\n")[origin.line - 1 : origin.line])
    )
    return Diagnostic(note.severity, path, origin.line, note.message, column=origin.column(written))


def _chain(note: Note, prepared: PreparedStage, recipe: Recipe, line: int) -> str:
    """Says which instances of templates a message arose in. Of a long chain it gives both ends."""

    def link(name: str, token: int | None) -> str:
        place = locate(Note("error", "", token), prepared, {}, recipe, line)
        return f"in {name}, used at {os.path.basename(place.file or '')}:{place.line}"

    if (hidden := len(note.instances) - 2 * _CHAIN_END) < 2:
        return "; ".join(link(*each) for each in note.instances)
    first, last = ([link(*each) for each in end] for end in (note.instances[:_CHAIN_END], note.instances[-_CHAIN_END:]))
    return "; ".join([*first, f"in {hidden} more", *last])


@lru_cache(maxsize=4)
def _decoded(spans: bytes) -> list[Span]:
    return msgpack.decode(spans, type=list[Span])


class DiagnosticsByRow:
    """Collects one shader's diagnostics, each with the permutations and stages that trigger it."""

    def __init__(self, plan: ShaderPlan) -> None:
        self._plan = plan
        self._seen: dict[Diagnostic, tuple[set[Row], set[int]]] = {}

    def add(self, diagnostic: Diagnostic, row: Row, stage: int) -> None:
        rows, stages = self._seen.setdefault(diagnostic, (set(), set()))
        rows.add(row)
        stages.add(stage)

    def __iter__(self) -> Iterator[Diagnostic]:
        return (replace(each, conditions=(self._condition(*where),)) for each, where in self._seen.items())

    def _condition(self, rows: set[Row], stages: set[int]) -> str:
        plan = self._plan
        rows = {row for row in plan.rows if plan.compiled_as(row) in rows} if plan.specialized else rows
        shader = f"{plan.name} ({', '.join(plan.recipe.stages[stage].entry for stage in sorted(stages))})"
        if len(rows) < len(plan.rows):
            return f"{shader} in {len(rows)} of {len(plan.rows)} permutations: {describe(plan.axes, rows, plan.rows)}"
        return f"{shader} in all {len(rows)} permutations" if len(rows) > 1 else shader
