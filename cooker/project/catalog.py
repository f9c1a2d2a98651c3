"""A project's shaders by name, for work on single permutations."""

from functools import lru_cache

from cooker.base.disk import Disk
from cooker.base.errors import NotFoundError, ProjectError, suggest
from cooker.project.config import Config
from cooker.project.discovery import find_targets
from cooker.project.manifest import ShaderSource, parse_manifest
from cooker.project.tier import Tier

_parse = lru_cache(maxsize=4096)(parse_manifest)


class Catalog:
    """Finds a project's shaders by name.

    A broken manifest is reported only when a shader is asked for that no other manifest has.
    """

    def __init__(self, config: Config, disk: Disk | None = None) -> None:
        self._shaders: dict[str, list[ShaderSource]] = {}
        self._faults: list[ProjectError] = []
        for path, data in (item for target in find_targets(config, disk) for item in target.manifests.items()):
            try:
                for shader in _parse(data, path, Tier.of(config)):
                    self._shaders.setdefault(shader.name, []).append(shader)
            except ProjectError as fault:
                self._faults.append(fault)

    @property
    def is_whole(self) -> bool:
        """Whether every manifest could be read."""
        return not self._faults

    def shaders(self) -> list[ShaderSource]:
        return [shader for alike in self._shaders.values() for shader in alike]

    def find(self, name: str) -> ShaderSource:
        if name not in self._shaders:
            unknown = NotFoundError(f"there is no shader '{name}'; {suggest(name, self._shaders)}")
            raise self._faults[0] if self._faults else unknown
        first, *others = self._shaders[name]
        if others:
            raise ProjectError(f"there is another shader named '{name}'", others[0].manifest, others[0].line)
        return first
