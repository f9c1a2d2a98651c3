"""The one rule for what is stale: of a bundle, of a shader, of a permutation in an engine, and of the watcher's pass.

Each result is kept with its `Basis`, and is fresh for as long as all in that is as it was. Only contents count.
"""

import os
from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING

from msgspec import Struct, to_builtins
from msgspec.structs import asdict, replace

from cooker.base import toolchain
from cooker.base.digests import digest
from cooker.base.disk import Disk
from cooker.base.errors import PluginError
from cooker.base.files import Fingerprints, SourceFiles
from cooker.base.hashing import key_of
from cooker.base.paths import absolute, as_unicode, relative, shown
from cooker.base.plugins import Plugin
from cooker.cooking.store import portable
from cooker.model.device import Device
from cooker.project.config import Config
from cooker.project.discovery import Project, Target

if TYPE_CHECKING:
    from cooker.cooking.steps.shader_plan import ShaderPlan

# Every other setting counts for a bundle, so a new one cannot be forgotten.
NOT_IN_A_BUNDLE = frozenset(
    {
        *("manifests", "listed_manifests", "file", "extends", "out"),  # they decide which bundles there are
        *("cache", "cache_limit", "jobs", "timeout", "cluster"),  # they decide how the work is done
        *("budget", "warnings_as_errors", "keep_going"),  # each cook applies them anew, to fresh bundles too
    }
)


class Request(Struct, frozen=True):
    """What is asked for, as digests by name. It is known without reading a source."""

    folder: str
    """The folder that paths are relative to, so that a result still holds when its checkout has moved."""
    settings: dict[str, bytes]
    manifests: dict[str, bytes] = {}
    """The digests of the manifests, and of the files that the settings name."""


class Basis(Struct, frozen=True):
    """All that a result was made from."""

    settings: dict[str, bytes]
    manifests: dict[str, bytes]
    toolchains: tuple[tuple[Plugin, bytes], ...]
    probes: portable.Probes
    bundles: dict[str, bytes | None]
    """The digests of the files that hold the result, if any do."""


def why_stale(basis: Basis, request: Request, files: SourceFiles) -> str | None:
    if differing := basis.settings.items() ^ request.settings.items():
        return f"the setting '{min(differing)[0]}' changed"
    for plugin, key in basis.toolchains:
        if _toolchain_now(plugin) != key:
            return f"the cooker or {plugin.name} changed"
    if differing := basis.manifests.items() ^ request.manifests.items():
        return f"{shown(absolute(min(differing)[0], request.folder))} changed"
    for probe, before in probes_of(basis, request).items():
        if files.fingerprint(probe) != before:
            how = "is gone" if not files.find(probe) else "changed" if before else "appeared"
            return f"{shown(absolute(probe.name, probe.folder))} {how}"
    if bundles_now(request, basis.bundles, files.disk) != basis.bundles:
        return "the bundle is missing or was changed"
    return None


def basis_of(
    request: Request,
    probes: Fingerprints,
    plugins: Iterable[Plugin] = (),
    bundles: dict[str, bytes | None] | None = None,
) -> Basis:
    toolchains = tuple((plugin, toolchain.of_plugin(plugin)) for plugin in dict.fromkeys(plugins))
    packed = portable.pack_probes(probes, request.folder)
    return Basis(request.settings, request.manifests, toolchains, packed, bundles or {})


def probes_of(basis: Basis, request: Request) -> Fingerprints:
    return portable.unpack_probes(basis.probes, request.folder)


def bundles_now(request: Request, names: Iterable[str], disk: Disk) -> dict[str, bytes | None]:
    return {name: disk.digest(os.path.join(request.folder, name)) for name in names}


def request_for_project(project: Project) -> Request:
    """Returns the request for a whole cook, whose messages depend on every setting."""
    return Request(str(project.out), _settings(project, ()), _manifests(project, project.targets))


def requests_for_bundles(project: Project) -> dict[str, Request]:
    settings = _settings(project, NOT_IN_A_BUNDLE)
    return {each.name: Request(str(project.out), settings, _manifests(project, [each])) for each in project.targets}


def request_for_shader(plan: "ShaderPlan", devices: Iterable[Device]) -> Request:
    """Returns the request for one shader.

    Its steps see nothing of the manifest and config but its plan and the devices.
    """
    folder, name = os.path.split(plan.recipe.manifest)
    search = plan.recipe.search
    folders = tuple(relative(each, folder) for each in search.folders)
    aliases = {prefix: relative(each, folder) for prefix, each in search.aliases.items()}
    recipe = replace(plan.recipe, manifest=name, search=replace(search, folders=folders, aliases=aliases))
    return Request(folder, {"plan": key_of(replace(plan, recipe=recipe), [each.key for each in devices])})


def _settings(project: Project, skipped: Collection[str]) -> dict[str, bytes]:
    config: Config = project.config
    values = {name: value for name, value in asdict(config).items() if name not in skipped}
    values |= asdict(values.pop("options"))
    plain = to_builtins(values, enc_hook=lambda path: relative(path, project.out))
    return {name: digest(ascii(value).encode()) for name, value in plain.items()}


def _manifests(project: Project, targets: Iterable[Target]) -> dict[str, bytes]:
    digests = {str(path): digest(data) for each in targets for path, data in each.manifests.items()}
    digests |= project.shared_inputs
    return {as_unicode(relative(path, project.out)): each for path, each in digests.items()}


def _toolchain_now(plugin: Plugin) -> bytes | None:
    try:
        return toolchain.of_plugin(plugin)
    except PluginError:
        return None
