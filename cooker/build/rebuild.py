"""The part of a cook that makes the bundles that are out of date."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from threading import Event

from cooker import plugins
from cooker.build import portable
from cooker.build.cache import Cache
from cooker.build.pipeline import Cooked, Pipeline
from cooker.build.plan import Plan, plan_shader
from cooker.build.result import CookResult, Progress
from cooker.build.runner import Runner
from cooker.build.shaders import cook_shaders
from cooker.build.spool import Spool
from cooker.build.stamps import ShaderSummary, Stamp, Stamps
from cooker.build.workforce import Workforce
from cooker.bundle.writer import ShaderTable, write_bundle
from cooker.errors import Diagnostic, ProjectError
from cooker.files import Fingerprints, SourceFiles, relative
from cooker.hashing import digest_of_file, key_of
from cooker.project.config import Config
from cooker.project.discovery import Target
from cooker.project.manifest import parse_manifest
from cooker.project.used import UsedList


class Rebuild:
    def __init__(
        self, config: Config, stamps: Stamps, cache: Cache, workforce: Workforce, cancel: Event, result: CookResult
    ) -> None:
        self._config, self._stamps, self._workforce, self._result = config, stamps, workforce, result
        self._shared = None
        if config.shared_cache:
            from cooker.build.shared_cache import SharedCache

            self._shared = SharedCache(config.shared_cache, config.shared_cache_read_only, cache)
        self._runner = Runner(workforce.local, workforce.remote, cache, self._shared, cancel)
        self._spool = Spool()
        self._cooked: list[Cooked] = []
        self._tables: dict[str, list[ShaderTable]] = {}
        self._encoded: dict[str, bytes] = {}
        self.probes: Fingerprints = {}

    def run(
        self,
        targets: Sequence[Target],
        previous: Mapping[str, Stamp | None],
        used: dict[Path, bytes],
        files: SourceFiles,
        progress: Progress | None,
    ) -> dict[str, Stamp]:
        """Returns a stamp for each bundle that cooked. None is written yet."""
        with self._runner.timed("plan"):
            used_list = None if self._config.used is None else UsedList(used)
            planned = {target.name: self._plan(target, used_list) for target in targets}
        plans = [plan for listed, _ in planned.values() for plan in listed]
        total = sum(len(plan.rows) for plan in plans)
        pipeline = Pipeline(self._runner, self._spool, lambda done: progress(done, total) if progress else None)
        cooked = cook_shaders(plans, pipeline, self._runner, self._spool, files)
        self._cooked = list(cooked.values())

        result = self._result
        result.permutations += total
        result.compiled += self._runner.runs["CompileJob"]
        result.optimized += self._runner.runs["OptimizeJob"]
        for shader in self._cooked:
            self.probes |= shader.probes
            result.diagnostics += shader.diagnostics
        stamps = {}
        for target in targets:
            listed, diagnostics = planned[target.name]
            result.diagnostics += diagnostics
            shaders = [cooked[plan] for plan in listed]
            if all(shader.ok for shader in shaders) and not any(each.severity == "error" for each in diagnostics):
                with self._runner.timed("compress"):
                    stamps[target.name] = self._stamp(target, shaders, diagnostics, previous[target.name])
        return stamps

    def sources_changed(self) -> bool:
        files = SourceFiles()
        return any(files.first_changed(shader.probes) for shader in self._cooked)

    def has(self, target: Target) -> bool:
        return target.name in self._tables

    def bundle(self, target: Target) -> bytes:
        return self._spool.load(self._encode(target))

    def close(self) -> None:
        self._spool.close()
        self._result.diagnostics += self._workforce.warnings
        if self._shared:
            with self._runner.timed("upload"):
                self._result.diagnostics += self._shared.close()
        for phase, seconds in self._runner.seconds.items():
            self._result.timings[phase] = self._result.timings.get(phase, 0) + seconds

    def _plan(self, target: Target, used: UsedList | None) -> tuple[list[Plan], list[Diagnostic]]:
        plans: list[Plan] = []
        diagnostics: list[Diagnostic] = []
        for path, data in target.manifests.items():
            try:
                for shader in parse_manifest(data, path):
                    rows = used.rows_of(shader, diagnostics) if used else None
                    plans.append(plan_shader(shader, self._config, rows))
            except ProjectError as error:
                diagnostics.append(error.diagnostic)
                self._result.project_at_fault = True
        return plans, diagnostics

    def _stamp(
        self, target: Target, shaders: list[Cooked], diagnostics: list[Diagnostic], previous: Stamp | None
    ) -> Stamp:
        out = self._stamps.out
        tables = self._tables[target.name] = [_table(shader) for shader in shaders if shader.permutations]
        toolchains = {plugin: plugins.toolchain(plugin) for shader in shaders for plugin in shader.plan.plugins}
        contents = key_of(tables, self._config.compression, list(toolchains.values()))
        if previous and previous.contents == contents and digest_of_file(out / target.name) == previous.bundle:
            bundle, size = previous.bundle, previous.size  # which saves compressing it again
        else:
            bundle = self._encode(target)
            size = self._spool.size(bundle)
        probes = {probe: found for shader in shaders for probe, found in shader.probes.items()}
        diagnostics = [*diagnostics, *(each for shader in shaders for each in shader.diagnostics)]
        return Stamp(
            settings=self._stamps.settings,
            toolchains=tuple(toolchains.items()),
            manifests=self._stamps.manifests(target),
            probes=portable.pack_probes(probes, out),
            shaders=tuple(self._summarize(shader) for shader in shaders),
            diagnostics=portable.pack_diagnostics(diagnostics, out),
            contents=contents,
            bundle=bundle,
            size=size,
        )

    def _encode(self, target: Target) -> bytes:
        if target.name not in self._encoded:
            data = write_bundle(self._tables[target.name], self._spool.load, self._config.compression)
            self._encoded[target.name] = self._spool.add(data)
        return self._encoded[target.name]

    def _summarize(self, shader: Cooked) -> ShaderSummary:
        plan, size = shader.plan, sum(map(self._spool.size, {product.module for product in shader.keys}))
        return ShaderSummary(
            plan.name, relative(plan.recipe.manifest, self._stamps.out), plan.line, len(plan.rows), size
        )


def _table(shader: Cooked) -> ShaderTable:
    plan = shader.plan
    return ShaderTable(plan.name, tuple(stage.stage for stage in plan.recipe.stages), plan.axes, shader.permutations)
