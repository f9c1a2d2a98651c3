"""Tells whether a used list already cooks a use, without enumerating what its wildcards stand for."""

from collections.abc import Mapping, Sequence

from cooker.project.used import ANY, Defines, matches
from cooker.project.used_check import Manifests


class Coverage:
    """The entries that bear on one shader.

    An axis that a use does not name may get another default in each tier. So only an entry that leaves it open too
    covers that use. Where in doubt, a use counts as not covered: a needless entry does no harm, and a missing one does.
    """

    def __init__(self, shader: str, entries: Mapping[str, Sequence[Defines]], manifests: Manifests) -> None:
        self._shader, self._manifests = shader, manifests
        self._exact: set[frozenset[tuple[str, str]]] = set()
        self._wide: list[Defines] = []
        axes = manifests.axes_of(shader)
        for defines in entries.get(shader, ()):
            self.add(defines)
        for pattern, pattern_entries in entries.items():
            if ANY in pattern and pattern != shader and matches(pattern, shader):
                for defines in pattern_entries:  # A pattern skips the axes that a shader lacks.
                    self.add({name: value for name, value in defines.items() if axes is None or name in {ANY, *axes}})

    def add(self, defines: Defines) -> None:
        spellings = [defines] if ANY in defines else [defines, self._manifests.with_defaults(self._shader, defines)]
        if ANY in defines.values():
            self._wide += spellings
        else:
            self._exact.update(frozenset(each.items()) for each in spellings)

    def covers(self, defines: Defines) -> bool:
        return frozenset(defines.items()) in self._exact or any(self._spans(each, defines) for each in self._wide)

    def _spans(self, entry: Defines, defines: Defines) -> bool:
        named = entry.keys() - {ANY}
        if ANY not in entry and not defines.keys() <= named:
            return False
        axes = self._manifests.axes_of(self._shader) or ()
        for name in named:
            if entry[name] == ANY and not self._manifests.has_value(self._shader, name, ANY):
                if name not in defines and name not in axes:
                    return False
            elif defines.get(name) != entry[name]:
                return False
        return True
