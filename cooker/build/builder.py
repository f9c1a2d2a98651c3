"""A whole cook, from a config to the bundles on disk. `Builder._pass` is the place to start reading."""

import os
import time
from contextlib import closing
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING

from msgspec.structs import replace

from cooker.build import outputs, portable
from cooker.build.budget import check_budget
from cooker.build.cache import Cache
from cooker.build.result import CookResult, Progress, merge
from cooker.build.stamps import ShaderSummary, Stamp, Stamps
from cooker.errors import CookerError, Diagnostic, ProjectError
from cooker.files import Fingerprints, SourceFiles, absolute, relative, shown
from cooker.hashing import digest_of_file
from cooker.project import nodes
from cooker.project.config import Config, checked
from cooker.project.discovery import Target, find_targets

if TYPE_CHECKING:
    from cooker.build.rebuild import Rebuild
    from cooker.build.workforce import Workforce

MAX_ATTEMPTS = 5


class _SourcesChanged(Exception):
    pass


class Builder:
    """Keeps its workers from one pass to the next."""

    def __init__(self, low_priority: bool = False) -> None:
        self.cancel = Event()
        """Set it to end a pass with Cancelled."""
        self.probes: Fingerprints = {}
        """What the last pass found of the sources."""
        self._low_priority = low_priority
        self._workforce: Workforce | None = None

    def close(self) -> None:
        if self._workforce:
            self._workforce.close()

    def workforce(self, config: Config) -> "Workforce":
        from cooker.build.workforce import Workforce  # a cook with nothing to do needs none of this

        if not self._workforce or not self._workforce.suits(config):
            self.close()
            self._workforce = Workforce(config, self._low_priority)
        return self._workforce

    def cook(self, config: Config, dry_run: bool = False, progress: Progress | None = None) -> CookResult:
        """Starts over if a file is edited in the meantime, so that no bundle is stale when this returns."""
        config, compiled, optimized = checked(config), 0, 0
        for _ in range(MAX_ATTEMPTS):
            result = CookResult(compiled=compiled, optimized=optimized)
            try:
                with closing(Cache(config.cache, config.cache_limit, read_only=dry_run)) as cache:
                    self._pass(config, cache, result, dry_run, progress)
            except _SourcesChanged:
                compiled, optimized = result.compiled, result.optimized
            else:
                result.diagnostics = merge(result.diagnostics + cache.warnings)
                return result
        raise CookerError(f"the sources changed during each of {MAX_ATTEMPTS} attempts to cook them")

    def _pass(self, config: Config, cache: Cache, result: CookResult, dry_run: bool, progress: Progress | None) -> None:
        start = time.perf_counter()
        targets, used = read_project(config)
        files, stamps = SourceFiles(), Stamps(config, cache, used)
        previous = {target.name: stamps.load(target) for target in targets}
        reasons = {each.name: why for each in targets if (why := stamps.why_stale(each, previous[each.name], files))}
        stale = [target for target in targets if target.name in reasons]
        current = {name: stamp for name, stamp in previous.items() if stamp and name not in reasons}
        result.bundles = [config.out / target.name for target in targets]
        result.out_of_date = {config.out / name: why for name, why in reasons.items()}
        result.timings["check files"] = time.perf_counter() - start

        rebuild = None
        if stale and not dry_run:
            workforce = self.workforce(config)
            from cooker.build.rebuild import Rebuild  # loads while the workers start

            rebuild = Rebuild(config, stamps, cache, workforce, self.cancel, result)
        try:
            probes = _account_for(current, stamps.out, result)
            if rebuild:
                current |= rebuild.run(stale, previous, used, files, progress)
                if read_project(config) != (targets, used) or rebuild.sources_changed():
                    raise _SourcesChanged
                if SourceFiles().first_changed(probes):  # of the bundles that were up to date
                    raise _SourcesChanged
                probes |= rebuild.probes
            self.probes = probes
            _list_inputs(config, targets, probes, files, result)
            current = _accept(config, current, used, result)
            self._commit(config, targets, current, stamps, rebuild, result, dry_run)
        finally:
            if rebuild:
                rebuild.close()
        if not targets and not result.removed:
            raise ProjectError(f"no manifest found in {', '.join(map(str, config.manifests))}", config.file)

    def _commit(
        self,
        config: Config,
        targets: list[Target],
        current: dict[str, Stamp],
        stamps: Stamps,
        rebuild: "Rebuild | None",
        result: CookResult,
        dry_run: bool,
    ) -> None:
        start, out = time.perf_counter(), stamps.out
        whole = config.file and config.manifests == config.listed_manifests
        owner = relative(config.file, out) if config.file and whole else None
        ledger = outputs.read_ledger(out)
        entries = {
            target.name: outputs.Entry(
                current[target.name].bundle if target.name in current else b"",
                tuple(stamps.manifests(target)),
                owner or (ledger[target.name].config if target.name in ledger else None),
            )
            for target in targets
        }
        for name in entries.keys() & ledger.keys() & current.keys() if config.pack and not whole else ():
            if dropped := [each for each in ledger[name].manifests if each not in entries[name].manifests]:
                message = (
                    f"it now holds only the manifests that were named, and no longer {shown(absolute(dropped[0], out))}"
                )
                result.diagnostics.append(Diagnostic("warning", str(out / name), None, message))
        # After a failure, what looks outdated may be the last good version of a renamed manifest.
        outdated = outputs.outdated(out, ledger, entries, owner) if result.ok else []
        if dry_run:
            result.out_of_date |= {config.out / name: "it would be removed" for name in outdated}
        elif outdated or any(name in current and (rebuild or ledger.get(name) != entries[name]) for name in entries):
            with outputs.locked(out) as folder:
                # Another cook may have held the lock, with newer sources than ours.
                if rebuild and (find_targets(config) != targets or rebuild.sources_changed()):
                    raise _SourcesChanged
                result.removed = [config.out / name for name in outdated if folder.remove(name, ledger[name])]
                for target in (target for target in targets if target.name in current):
                    if rebuild and rebuild.has(target):
                        if digest_of_file(out / target.name) != current[target.name].bundle:
                            folder.write(target.name, rebuild.bundle(target))
                            result.written.append(config.out / target.name)
                        stamps.save(target, current[target.name])
                    folder.record(target.name, entries[target.name])
        result.timings["write"] = time.perf_counter() - start


def read_project(config: Config) -> tuple[list[Target], dict[Path, bytes]]:
    return find_targets(config), {path: nodes.read_bytes(path) for path in config.used or ()}


def _account_for(current: dict[str, Stamp], out: Path, result: CookResult) -> Fingerprints:
    """Adds the bundles that are up to date to the result, and returns what they were made from."""
    probes: Fingerprints = {}
    for stamp in current.values():
        result.permutations += sum(shader.permutations for shader in stamp.shaders)
        result.diagnostics += portable.unpack_diagnostics(stamp.diagnostics, out)
        probes |= portable.unpack_probes(stamp.probes, out)
    return probes


def _list_inputs(
    config: Config, targets: list[Target], probes: Fingerprints, files: SourceFiles, result: CookResult
) -> None:
    result.inputs = {path for target in targets for path in target.manifests}
    result.inputs |= {Path(os.path.abspath(path)) for path in (config.file, *(config.used or ())) if path}
    for probe in probes:
        if found := files.find(probe):
            result.inputs.add(Path(found.path))
        else:
            result.absent.add(Path(absolute(probe.name, probe.folder)))


def _accept(config: Config, current: dict[str, Stamp], used: dict[Path, bytes], result: CookResult) -> dict[str, Stamp]:
    """The bundles that may be written, after the rules that span the project."""
    out = os.path.abspath(config.out)
    errors = [*_repeated_names(current, out), *check_budget(config, current.values())]
    result.project_at_fault |= any(error.line for error in errors)
    if used and len(current) == len(result.bundles):
        from cooker.project.used import missing_shaders

        result.diagnostics += missing_shaders(used, {each.name for stamp in current.values() for each in stamp.shaders})
        if not result.permutations:
            errors.append(
                Diagnostic("error", str(next(iter(used))), None, "no used permutation exists: nothing to cook")
            )
    result.diagnostics += errors
    if config.warnings_as_errors:
        result.diagnostics = [replace(each, severity="error") for each in result.diagnostics]
        return {} if errors else {name: stamp for name, stamp in current.items() if not stamp.diagnostics}
    return {} if errors else current


def _repeated_names(current: dict[str, Stamp], out: str) -> list[Diagnostic]:
    errors = []
    firsts: dict[str, ShaderSummary] = {}
    for shader in (shader for _, stamp in sorted(current.items()) for shader in stamp.shaders):
        if (first := firsts.setdefault(shader.name, shader)) is not shader:
            message = (
                f"there is another shader named '{shader.name}', at {shown(absolute(first.manifest, out))}:{first.line}"
            )
            errors.append(Diagnostic("error", absolute(shader.manifest, out), shader.line, message))
    return errors
