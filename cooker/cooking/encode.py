"""The fourth step of a cook: a bundle of each manifest that cooked, and the rules that span the project."""

from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from cooker.base import toolchain
from cooker.base.errors import Diagnostic
from cooker.base.files import Fingerprints, merge_probes
from cooker.base.hashing import digest_of_file, key_of
from cooker.base.paths import as_unicode, relative
from cooker.cooking import rules
from cooker.cooking.check import Survey
from cooker.cooking.freshness import basis_of, probes_of
from cooker.cooking.plan import BundlePlan, Plan
from cooker.cooking.stamps import ShaderSummary, Stamp
from cooker.cooking.store import portable
from cooker.cooking.workspace import Workspace

if TYPE_CHECKING:
    from cooker.cooking.steps.cooked import Cooked
    from cooker.cooking.steps.shader_plan import ShaderPlan


class Draft(Struct, frozen=True):
    """The project as it would be written."""

    stamps: dict[str, Stamp]
    """The stamps of the bundles that may be written, fresh or new. The spool has each new bundle under its digest."""
    probes: Fingerprints
    """The probes of all shaders, including those that failed."""
    diagnostics: list[Diagnostic]
    project_at_fault: bool

    @property
    def ok(self) -> bool:
        return not any(each.severity == "error" for each in self.diagnostics)


class Encoder:
    """Encodes each bundle as soon as it has all its shaders, so that little is left when the last job ends."""

    def __init__(self, workspace: Workspace, survey: Survey, plan: Plan) -> None:
        self._workspace, self._survey, self._plan = workspace, survey, plan
        self._bundle_of = {shader: bundle for bundle in plan.bundles for shader in bundle.shaders}
        self._lacking = {bundle.name: len(bundle.shaders) for bundle in plan.bundles}
        self._cooked: dict[ShaderPlan, Cooked] = {}
        self._stamps: dict[str, Stamp | None] = {}

    def add(self, shader: "Cooked") -> None:
        bundle = self._bundle_of[shader.plan]
        self._cooked[shader.plan] = shader
        self._lacking[bundle.name] -= 1
        if not self._lacking[bundle.name]:
            self._stamps[bundle.name] = self._encode(bundle)

    def draft(self) -> Draft:
        """Returns the draft of the whole project. It does not depend on the order in which the shaders were added."""
        bundles = [] if self._plan.refusals else self._plan.bundles
        stamps = {each.name: self._stamps[each.name] if each.shaders else self._encode(each) for each in bundles}
        cooked = [self._cooked[shader] for bundle in bundles for shader in bundle.shaders]
        new = {name: stamp for name, stamp in stamps.items() if stamp}
        return _draft(self._workspace, self._survey, self._plan, cooked, new)

    def _encode(self, bundle: BundlePlan) -> Stamp | None:
        """Encodes a bundle into the spool and returns its stamp, or returns None if the bundle must not be written."""
        config, shaders = self._workspace.config, [self._cooked[each] for each in bundle.shaders]
        warned = bundle.diagnostics or any(each.diagnostics for each in shaders)
        is_good = bundle.ok and all(each.ok for each in shaders) and not (warned and config.warnings_as_errors)
        if not is_good and not config.keep_going:
            return None
        with self._workspace.timed("compress"):
            return _encode_bundle(self._workspace, self._survey, bundle, shaders, incomplete=not is_good)


def _draft(workspace: Workspace, survey: Survey, plan: Plan, cooked: list["Cooked"], new: dict[str, Stamp]) -> Draft:
    project, config, stamps = survey.project, survey.project.config, survey.fresh | new
    probes: Fingerprints = {}
    diagnostics = [each for bundle in plan.bundles for each in bundle.diagnostics]
    for name, stamp in survey.fresh.items():
        merge_probes(probes, probes_of(stamp.basis, survey.requests[name]))
        diagnostics += portable.unpack_diagnostics(stamp.diagnostics, project.out)
    for shader in cooked:
        merge_probes(probes, shader.probes)
        diagnostics += shader.diagnostics

    broken = [*plan.refusals, *rules.check_project(project, stamps)]
    errors = [each for each in broken if each.severity == "error"]
    in_a_manifest = any(each.line for each in errors) or not all(bundle.ok for bundle in plan.bundles)
    if config.budget.asks_a_driver and stamps and not errors:
        from cooker.cooking.gpu_budget import check_gpu_budget  # slow to load

        with workspace.timed("GPU budget"):
            broken += check_gpu_budget(workspace, project, stamps)
        errors = [each for each in broken if each.severity == "error"]
    diagnostics += broken
    if config.warnings_as_errors:
        diagnostics = [replace(each, severity="error") for each in diagnostics]
        stamps = {name: stamp for name, stamp in stamps.items() if stamp.incomplete or not stamp.diagnostics}
    diagnostics += rules.advice(project, stamps)
    return Draft({} if errors else stamps, probes, diagnostics, in_a_manifest)


def _encode_bundle(
    workspace: Workspace, survey: Survey, bundle: BundlePlan, shaders: list["Cooked"], incomplete: bool
) -> Stamp:
    from cooker.bundle.patch import losses  # a cook with nothing to do loads neither
    from cooker.bundle.writer import write_bundle

    out, spool, compression = survey.project.out, workspace.spool, workspace.config.compression
    if incomplete:
        from cooker.cooking.last_good import uses_among, with_last_good

        tables = with_last_good(workspace, out / bundle.name, shaders, are_all_known=bundle.ok)
        uses = uses_among(tables, bundle)
    else:
        tables = [shader.table() for shader in shaders if shader.permutations]
        uses = bundle.uses
    beneath = [layer.identity for layer in bundle.base.layers] if bundle.base else []
    contents = key_of(tables, uses, beneath, compression, incomplete, toolchain.of_cooker())
    last = survey.stamps.get(bundle.name)
    if last and last.contents == contents and digest_of_file(out / bundle.name) == last.digest:
        digest, size = last.digest, last.size  # this saves compressing the bundle again
    else:
        threads = workspace.workers.count
        digest = spool.add(write_bundle(tables, spool.load, compression, incomplete, uses, bundle.base, threads))
        size = spool.size(digest)

    probes: Fingerprints = {}
    summaries = []
    for shader in shaders:
        merge_probes(probes, shader.probes)
        plan, code_size = shader.plan, sum(map(spool.size, {product.module for product in shader.keys}))
        manifest = as_unicode(relative(plan.recipe.manifest, out))
        summaries.append(ShaderSummary(plan.name, manifest, plan.line, len(plan.rows), code_size, plan.declared))
    plugins = (plugin for shader in shaders for plugin in shader.plan.plugins)
    basis = basis_of(survey.requests[bundle.name], probes, plugins, {bundle.name: digest})
    diagnostics = [*bundle.diagnostics, *(each for shader in shaders for each in shader.diagnostics)]
    return Stamp(
        basis,
        tuple(summaries),
        portable.pack_diagnostics(diagnostics, out),
        contents,
        digest,
        size,
        incomplete,
        tuple(bundle.unrecorded),
        portable.pack_diagnostics((hint for shader in shaders for hint in shader.layout_hints), out),
        tuple(losses(tables, bundle.base)) if bundle.base else (),
    )
