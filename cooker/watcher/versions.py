"""Cooks single permutations, ahead of a whole pass."""

from collections.abc import Collection
from contextlib import closing

from msgspec import Struct, msgpack
from msgspec.structs import replace

from cooker.base.digests import DIGEST_SIZE
from cooker.base.errors import CookerError
from cooker.base.files import Fingerprints, SourceFiles
from cooker.bundle.writer import write_bundle
from cooker.cooking.freshness import Basis, basis_of, request_for_shader, why_stale
from cooker.cooking.steps.cooked import Cooked
from cooker.cooking.steps.permutations import cook_permutations
from cooker.cooking.steps.shader_plan import ShaderPlan, plan_shader
from cooker.cooking.workers.workers import Workers
from cooker.cooking.workspace import Workspace
from cooker.model.axes import choose_row, defines_of
from cooker.model.device import Device
from cooker.model.header import Header
from cooker.project.catalog import Catalog
from cooker.project.config import Config, devices_of

Wish = tuple[str, tuple[tuple[str, str | int | bool | None], ...]]
"""A shader's name and axis values, as an engine gave them."""


class Version(Struct, frozen=True):
    """A permutation as its sources have it now."""

    error: str | None = None
    defines: dict[str, str] | None = None
    """The permutation's defines, or None if there is no such permutation."""
    bundle: bytes = b""
    digests: bytes = b""
    headers: dict[str, Header] = {}
    basis: Basis | None = None
    """What the version was made from. It is None after an error."""
    probes: Fingerprints = {}


def cook_versions(
    wishes: Collection[Wish], previous: dict[Wish, Version], config: Config, workers: Workers
) -> dict[Wish, Version]:
    """Returns the current version of each wish. A previous version that is still fresh is not cooked again."""
    versions: dict[Wish, Version] = {}
    plans: dict[Wish, ShaderPlan] = {}
    catalog, files = Catalog(config), SourceFiles()
    devices = devices_of(config, files.disk)
    for wish in wishes:
        try:
            source = catalog.find(wish[0])
            row = choose_row(source.name, source.permutations.axes, dict(wish[1]), source.permutations.__contains__)
            plan, last = plan_shader(source, config, [row]), previous.get(wish)
        except CookerError as error:
            versions[wish] = Version(str(error))
            continue
        if last and last.basis and not why_stale(last.basis, request_for_shader(plan, devices), files):
            versions[wish] = last
        else:
            plans[wish] = plan
    # An engine is waiting, so nothing goes over a network.
    with closing(Workspace(replace(config, shared_cache=None, cluster=None), workers)) as workspace:
        cooked = cook_permutations(workspace, list(plans.values()), devices)
        return versions | {wish: _version(each, workspace, devices) for wish, each in zip(plans, cooked, strict=True)}


def _version(cooked: Cooked, workspace: Workspace, devices: tuple[Device, ...]) -> Version:
    plan, [row], spool = cooked.plan, cooked.plan.rows, workspace.spool
    defines, is_strict = defines_of(plan.axes, row), workspace.config.warnings_as_errors
    if errors := [str(each) for each in cooked.diagnostics if each.severity == "error" or is_strict]:
        return Version("\n".join(errors), defines, probes=cooked.probes)
    products = dict(zip((stage.label for stage in plan.recipe.stages), cooked.permutations[row], strict=True))
    # The protocol has digests in pairs. Constants count too, since they can differ where the modules do not.
    digests = [product.module + product.header for product in products.values()]
    digests.append(2 * cooked.pipelines.get(row, b""))
    digests += (each.words[row[each.position]].to_bytes(2 * DIGEST_SIZE, "little") for each in plan.specialized)
    return Version(
        defines=defines,
        bundle=bytes(write_bundle([cooked.table()], spool.load, "none")),
        digests=b"".join(digests),
        headers={stage: msgpack.decode(spool.load(each.header), type=Header) for stage, each in products.items()},
        basis=basis_of(request_for_shader(plan, devices), cooked.probes, plan.plugins),
        probes=cooked.probes,
    )
