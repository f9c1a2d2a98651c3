"""Holds recorded uses against a project's manifests. Outside a project, it takes every use on trust."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from cooker.base.errors import Diagnostic, NotFoundError, suggest
from cooker.model.axes import choose_row, defines_of
from cooker.model.defines import as_hlsl, check_define
from cooker.project.catalog import Catalog
from cooker.project.config import Config
from cooker.project.manifest import ShaderSource
from cooker.project.used import ANY, Defines, Use, is_dropped_by_the_config, matches
from cooker.project.used_log import Lookup

_MAX_SUGGESTIONS = 10  # each one compares a name with all the others


class Manifests:
    """Checks uses against the manifests of several configs.

    One list serves all tiers, so a use exists if any of the configs could cook it, with or without its `narrow`.
    """

    def __init__(self, configs: Sequence[Config]) -> None:
        self.warnings: list[Diagnostic] = []
        self._shaders: dict[str, list[ShaderSource]] = {}
        self._shared_axes = {name for config in configs for name in config.axes}
        self._knows_every_shader = bool(configs)
        self._defaults: dict[str, Defines] = {}
        self._reasons: dict[str, str] = {}
        for config in (*configs, *(replace(each, narrow={}) for each in configs if each.narrow)):
            catalog = Catalog(config)
            for shader in catalog.shaders():
                self._shaders.setdefault(shader.name, []).append(shader)
            if not catalog.is_whole:
                self._knows_every_shader = False
                message = "a manifest has an error, so its shaders' uses were not checked. 'cooker cook' shows it"
                self.warnings = [Diagnostic("warning", str(config.file) if config.file else None, None, message)]

    def axes_of(self, shader: str) -> set[str] | None:
        """Returns the names of a shader's axes, or None if no manifest has the shader."""
        if shader not in self._shaders:
            return None
        return {axis.name for each in self._shaders[shader] for axis in each.permutations.axes}

    def has_value(self, shader: str, name: str, value: str) -> bool:
        axes = (axis for each in self._shaders.get(shader, ()) for axis in each.permutations.axes)
        return any(axis.name == name and value in axis.values for axis in axes)

    def use_of(self, lookup: Lookup) -> Use:
        """Returns the entry that cooks what was looked up, or raises NotFoundError with the reason that none can."""
        name, axes = lookup.shader, self.axes_of(lookup.shader)
        asked = dict(reversed(lookup.defines))  # Of two defines with one name, a lookup takes the first.
        if lookup.kind == "note" and axes is not None:
            asked = {axis: value for axis, value in asked.items() if axis in axes}
        defines = {axis: as_hlsl(value or "") for axis, value in asked.items()}
        if not name or not name.isprintable() or "\ufffd" in name or name == "<<":
            raise NotFoundError(f"{name!r} cannot be the name of a shader")
        for axis, value in defines.items():
            if fault := check_define(axis, value):
                raise NotFoundError(fault)
            if "\ufffd" in value:
                raise NotFoundError(f"the value of {axis} is not UTF-8")
        if axes is None:
            self._check_name(name)
            if lookup.kind != "hit" and (ANY in name or ANY in defines.values()):
                raise NotFoundError(f"a list would read the '{ANY}' in a use of '{name}' as a wildcard")
            return Use(name, defines, lookup.key)
        choices = {axis: None if asked[axis] is None else value for axis, value in defines.items()}
        spelt_out = self._find(name, choices)
        # A list has no way to say that an axis is undefined, other than to name all the axes that are defined.
        return Use(name, spelt_out if None in asked.values() else defines, lookup.key)

    def check_entry(self, name: str, defines: Defines) -> None:
        """Raises NotFoundError if an entry of a list stands for nothing. Wildcards are checked only by their names."""
        if name not in self._shaders:
            if ANY not in name or not any(matches(name, each) for each in self._shaders):
                self._check_name(name)
        elif ANY not in defines.values():
            self._find(name, defines)
        else:
            self._find(name, {axis: value for axis, value in defines.items() if value != ANY}, is_partial=True)

    def with_defaults(self, shader: str, defines: Defines) -> Defines:
        """Adds the defaults that the manifest fixes. A config's own axes may have another default in each tier."""
        if shader not in self._defaults:
            alike = [each.permutations for each in self._shaders.get(shader, ())]
            own = []
            if alike and all(each.explicit is None and each.declared == alike[0].declared for each in alike):
                own = [axis for axis in alike[0].declared if axis.name not in self._shared_axes]
            self._defaults[shader] = defines_of(own, (0,) * len(own))
        return self._defaults[shader] | defines

    def _check_name(self, name: str) -> None:
        if self._knows_every_shader:
            if name not in self._reasons:
                hint = f"; {suggest(name, self._shaders)}" if len(self._reasons) < _MAX_SUGGESTIONS else ""
                self._reasons[name] = f"there is no shader '{name}'{hint}"
            raise NotFoundError(self._reasons[name])

    def _find(self, name: str, choices: Mapping[str, str | None], is_partial: bool = False) -> Defines:
        """Returns all the defines of the permutation. With `is_partial`, only the names and values must exist."""
        errors = []
        for shader in self._shaders[name]:
            permutations = shader.permutations
            try:
                exists = (lambda _: True) if is_partial else permutations.__contains__
                return defines_of(permutations.axes, choose_row(name, permutations.axes, choices, exists))
            except NotFoundError as error:
                defines = {axis: value or "" for axis, value in choices.items()}
                is_narrowed = permutations.axes != permutations.declared
                if not is_narrowed and ANY not in defines.values() and is_dropped_by_the_config(shader, defines):
                    return defines
                errors.append(error)
        raise errors[-1]
