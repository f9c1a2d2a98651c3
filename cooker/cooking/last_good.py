"""Serves `keep_going`: it fills in for the permutations that failed, from the bundle that is on disk."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from cooker.base.errors import BundleError
from cooker.bundle.contents import RowUse, ShaderTable, table_of
from cooker.bundle.reader import Bundle
from cooker.cooking.plan import BundlePlan
from cooker.cooking.steps.cooked import Cooked
from cooker.cooking.workspace import Workspace
from cooker.model.axes import Row, defines_of
from cooker.model.constants import Word


def with_last_good(
    workspace: Workspace, path: Path, shaders: Sequence[Cooked], are_all_known: bool
) -> list[ShaderTable]:
    """Returns the shaders' tables, filled in from the bundle at `path`.

    If not all shaders are known, as after an error in a manifest, every shader of the old bundle stays.
    """
    old: dict[str, ShaderTable] = {}
    with suppress(BundleError), Bundle(path, in_memory=True) as bundle:
        old = {name: table_of(shader, workspace.spool.add) for name, shader in bundle.items()}
    tables = {} if are_all_known else dict(old)
    for cooked in shaders:
        new, last = cooked.table(), old.get(cooked.plan.name)
        if cooked.diagnostics and workspace.config.warnings_as_errors:
            new = replace(new, permutations={}, pipelines={})
        if last and len(new.permutations) < len(cooked.plan.rows):
            new = _filled(new, cooked.plan.rows, last) if new.permutations else last
        tables[new.name] = new
    return [table for table in tables.values() if table.permutations]


def uses_among(tables: Sequence[ShaderTable], bundle: BundlePlan) -> list[RowUse]:
    """Returns the planned uses that still hold. What was last good may lack a permutation, or have other axes."""
    planned = {shader.name: shader.axes for shader in bundle.shaders}
    rows = {table.name: table.permutations for table in tables if table.axes == planned.get(table.name)}
    return [use for use in bundle.uses if use.row in rows.get(use.shader, ())]


def _filled(new: ShaderTable, rows: Sequence[Row], last: ShaderTable) -> ShaderTable:
    """Returns `new` with each failed row taken from `last`, where that has the same defines, stages and constants."""
    if new.stages != last.stages:
        return new
    by_defines = {frozenset(defines_of(last.axes, row).items()): row for row in last.permutations}
    failed = (row for row in rows if row not in new.permutations)
    old_rows = {row: by_defines.get(frozenset(defines_of(new.axes, row).items())) for row in failed}
    fitting = {
        row: was for row, was in old_rows.items() if was is not None and _constants(new, row) == _constants(last, was)
    }
    permutations = {row: last.permutations[was] for row, was in fitting.items()}
    pipelines = {row: last.pipelines[was] for row, was in fitting.items() if was in last.pipelines}
    return replace(new, permutations=new.permutations | permutations, pipelines=new.pipelines | pipelines)


def _constants(table: ShaderTable, row: Row) -> set[Word]:
    return {each.word(row) for each in table.specialized}
