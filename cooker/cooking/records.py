"""The record of a shader that cooked. It saves preprocessing that shader when another in its bundle changes."""

import os
from collections.abc import Iterable, Sequence

from msgspec import Struct

from cooker.base.errors import Diagnostic
from cooker.base.files import SourceFiles
from cooker.base.hashing import key_of
from cooker.bundle.contents import Product
from cooker.cooking.freshness import Basis, basis_of, probes_of, request_for_shader, why_stale
from cooker.cooking.steps.cooked import Cooked
from cooker.cooking.steps.jobs import Finished
from cooker.cooking.steps.shader_plan import ShaderPlan
from cooker.cooking.store import portable
from cooker.cooking.workspace import Workspace
from cooker.model.device import Device


class _Record(Struct, frozen=True):
    """What is cached of one shader. Its paths are relative to the manifest."""

    basis: Basis
    diagnostics: tuple[Diagnostic, ...]
    keys: list[bytes]
    """The cache keys of the finished stages."""
    table: list[tuple[int, ...]]
    """For each row of the plan, its stages as indices into `keys`."""
    pipelines: dict[bytes, list[int]]
    """Each stored pipeline, with the indices of its rows."""
    layout_hints: tuple[Diagnostic, ...]


class Records:
    def __init__(self, workspace: Workspace, shaders: Iterable[ShaderPlan], devices: Sequence[Device]) -> None:
        self._results, self._spool = workspace.results, workspace.spool
        self._requests = {shader: request_for_shader(shader, devices) for shader in shaders}

    def save(self, cooked: Cooked) -> None:
        plan, request = cooked.plan, self._requests[cooked.plan]
        indices = {product: index for index, product in enumerate(cooked.keys)}
        rows_of: dict[bytes, list[int]] = {}
        for index, row in enumerate(plan.rows):
            if row in cooked.pipelines:
                rows_of.setdefault(cooked.pipelines[row], []).append(index)
        record = _Record(
            basis_of(request, cooked.probes, plan.plugins),
            portable.pack_diagnostics(cooked.diagnostics, request.folder),
            list(cooked.keys.values()),
            [tuple(indices[product] for product in cooked.permutations[row]) for row in plan.rows],
            {self._spool.load(digest): rows for digest, rows in rows_of.items()},
            portable.pack_diagnostics(cooked.layout_hints, request.folder),
        )
        self._results.put_local(self._key(plan), record)

    def restore(self, plan: ShaderPlan, files: SourceFiles) -> Cooked | None:
        record, request = self._results.get_local(self._key(plan), _Record), self._requests[plan]
        if not record or why_stale(record.basis, request, files):
            return None
        products = []
        for key in record.keys:
            if not (finished := self._results.get_local(key, Finished)):
                return None
            products.append(Product(self._spool.add(finished.spirv), self._spool.add(finished.header)))
        rows = zip(plan.rows, record.table, strict=True)
        pipelines = [(self._spool.add(pipeline), indices) for pipeline, indices in record.pipelines.items()]
        return Cooked(
            plan,
            {row: tuple(products[index] for index in stages) for row, stages in rows},
            {plan.rows[index]: digest for digest, indices in pipelines for index in indices},
            dict(zip(products, record.keys, strict=True)),
            probes_of(record.basis, request),
            portable.unpack_diagnostics(record.diagnostics, request.folder),
            portable.unpack_diagnostics(record.layout_hints, request.folder),
        )

    def _key(self, plan: ShaderPlan) -> bytes:
        """Returns the cache key of a shader's record.

        It covers the shared cache's location, since a new shared cache must get the results that a record would skip.
        """
        return key_of("shader", self._requests[plan].settings, os.fsencode(self._results.shared_with or ""))
