"""Exceptions to the layout: the config's `remap` table, and the plugin hook behind it."""

from cooker.model.options import Remap, Slot


class Remapper:
    """Subclass it in a plugin. Each answer must follow from the arguments alone, since the results are cached.

    A register is as in a header: `t3`, or None where the source gives none.
    """

    def slot(self, stage: str, name: str, register: str | None, space: int) -> Slot | None:
        """A resource's set and binding, or None to leave it to the layout."""
        return None

    def is_push_constant(self, stage: str, name: str, register: str | None, space: int) -> bool:
        """Whether a cbuffer becomes the stage's push constants."""
        return False

    def vertex_location(self, semantic: str) -> int | None:
        """The location of a vertex input such as `TEXCOORD0`, or None to leave it."""
        return None


class TableRemapper(Remapper):
    def __init__(self, table: Remap, behind: Remapper) -> None:
        self._table = table
        self._behind = behind

    def slot(self, stage: str, name: str, register: str | None, space: int) -> Slot | None:
        return self._table.registers.get(_spell(register, space)) or self._behind.slot(stage, name, register, space)

    def is_push_constant(self, stage: str, name: str, register: str | None, space: int) -> bool:
        listed = name in self._table.push_constants or _spell(register, space) in self._table.push_constants
        return listed or self._behind.is_push_constant(stage, name, register, space)

    def vertex_location(self, semantic: str) -> int | None:
        return self._table.vertex_inputs.get(semantic, self._behind.vertex_location(semantic))


def _spell(register: str | None, space: int) -> str:
    return f"{register}, space{space}" if space else f"{register}"
