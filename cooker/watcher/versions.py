"""Cooks single permutations, ahead of a whole pass."""

from collections.abc import Collection
from contextlib import closing
from threading import Event

from msgspec import Struct, msgpack

from cooker.axes import choose_row, defines_of
from cooker.build.cache import Cache
from cooker.build.executor import Executor
from cooker.build.pipeline import Cooked, Pipeline
from cooker.build.plan import Plan, plan_shader
from cooker.build.runner import Runner
from cooker.build.spool import Spool
from cooker.bundle.writer import ShaderTable, write_bundle
from cooker.errors import CookerError
from cooker.files import Fingerprints, SourceFiles
from cooker.header import Header
from cooker.project.catalog import Catalog
from cooker.project.config import Config

Request = tuple[str, tuple[tuple[str, str | int | bool | None], ...]]
"""A shader's name and axis values, as an engine gave them."""


class Version(Struct, frozen=True):
    """A permutation as its sources have it now."""

    error: str | None = None
    defines: dict[str, str] | None = None
    """None if there is no such permutation."""
    bundle: bytes = b""
    digests: bytes = b""
    headers: dict[str, Header] = {}
    plan_key: bytes = b""
    probes: Fingerprints = {}


def cook_versions(
    requests: Collection[Request], previous: dict[Request, Version], config: Config, pool: Executor, cancel: Event
) -> dict[Request, Version]:
    """Those whose sources have not changed keep their previous version."""
    versions: dict[Request, Version] = {}
    plans: dict[Request, Plan] = {}
    catalog, files = Catalog(config), SourceFiles()
    for request in requests:
        try:
            source = catalog.find(request[0])
            row = choose_row(source.name, source.permutations.axes, dict(request[1]), source.permutations.__contains__)
            plan, last = plan_shader(source, config, [row]), previous.get(request)
        except CookerError as error:
            versions[request] = Version(str(error))
            continue
        if last and not last.error and last.plan_key == plan.key() and not files.first_changed(last.probes):
            versions[request] = last
        else:
            plans[request] = plan
    with closing(Cache(config.cache, config.cache_limit)) as cache, closing(Spool()) as spool:
        cooked = Pipeline(Runner(pool, pool, cache, None, cancel), spool, lambda done: None).cook(list(plans.values()))
        return versions | {request: _version(each, spool, config) for request, each in zip(plans, cooked, strict=True)}


def _version(cooked: Cooked, spool: Spool, config: Config) -> Version:
    plan, [row] = cooked.plan, cooked.plan.rows
    defines = defines_of(plan.axes, row)
    if errors := [str(each) for each in cooked.diagnostics if each.severity == "error" or config.warnings_as_errors]:
        return Version("\n".join(errors), defines, probes=cooked.probes)
    products = dict(zip((stage.stage for stage in plan.recipe.stages), cooked.permutations[row], strict=True))
    table = ShaderTable(plan.name, tuple(products), plan.axes, cooked.permutations)
    return Version(
        defines=defines,
        bundle=bytes(write_bundle([table], spool.load, "none")),
        digests=b"".join(product.module + product.header for product in products.values()),
        headers={stage: msgpack.decode(spool.load(each.header), type=Header) for stage, each in products.items()},
        plan_key=plan.key(),
        probes=cooked.probes,
    )
