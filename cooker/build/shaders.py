"""Cooks whole shaders, but skips those whose files have not changed: the cache has a record of each."""

import os
from collections.abc import Iterator, Sequence

from msgspec import Struct

from cooker.build import portable
from cooker.build.pipeline import Cooked, Pipeline
from cooker.build.plan import Plan
from cooker.build.runner import Runner
from cooker.build.spool import Spool
from cooker.build.steps import Finished
from cooker.bundle.writer import Product
from cooker.errors import Diagnostic
from cooker.files import SourceFiles
from cooker.hashing import key_of
from cooker.idle_axes import idle_axes


class _Record(Struct, frozen=True):
    """With paths relative to the manifest."""

    probes: portable.Probes
    diagnostics: tuple[Diagnostic, ...]
    keys: list[bytes]
    """Of the finished stages."""
    table: list[tuple[int, ...]]
    """For each row of the plan, its stages as indices into `keys`."""


def cook_shaders(
    plans: Sequence[Plan], pipeline: Pipeline, runner: Runner, spool: Spool, files: SourceFiles
) -> dict[Plan, Cooked]:
    with runner.timed("check files"):
        # A new shared cache must get the results that a record would skip.
        keys = {plan: key_of(plan.key(), os.fsencode(runner.shares_with or "")) for plan in plans}
        records = runner.look_up(list(keys.values()), _Record, share=False)
        restored = (_restore(plan, records[key], runner, spool, files) for plan, key in keys.items() if key in records)
        cooked = {each.plan: each for each in restored if each}
    for each in pipeline.cook([plan for plan in plans if plan not in cooked]):
        cooked[each.plan] = each
        if each.ok:
            each.diagnostics += _warn_of_idle_axes(each)
            runner.store(keys[each.plan], _record(each), share=False)
    return cooked


def _record(cooked: Cooked) -> _Record:
    plan, indices = cooked.plan, {product: index for index, product in enumerate(cooked.keys)}
    return _Record(
        portable.pack_probes(cooked.probes, plan.folder),
        portable.pack_diagnostics(cooked.diagnostics, plan.folder),
        list(cooked.keys.values()),
        [tuple(indices[product] for product in cooked.permutations[row]) for row in plan.rows],
    )


def _restore(plan: Plan, record: _Record, runner: Runner, spool: Spool, files: SourceFiles) -> Cooked | None:
    probes = portable.unpack_probes(record.probes, plan.folder)
    if files.first_changed(probes):
        return None
    products = []
    for key in record.keys:
        if not (finished := runner.look_up([key], Finished, share=False).get(key)):
            return None
        products.append(Product(spool.add(finished.spirv), spool.add(finished.header)))
    rows = zip(plan.rows, record.table, strict=True)
    return Cooked(
        plan,
        {row: tuple(products[index] for index in stages) for row, stages in rows},
        dict(zip(products, record.keys, strict=True)),
        probes,
        portable.unpack_diagnostics(record.diagnostics, plan.folder),
    )


def _warn_of_idle_axes(cooked: Cooked) -> Iterator[Diagnostic]:
    plan = cooked.plan
    for axis in idle_axes(plan.axes, cooked.permutations) if plan.complete else ():
        message = f"axis {axis.name} changes nothing in shader '{plan.name}': is it misspelt, or no longer used?"
        yield Diagnostic("warning", plan.recipe.manifest, plan.line, message)
