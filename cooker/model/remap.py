"""Makes exceptions to the layout, first by the config's `remap` table and then by a plugin."""

from cooker.model.options import Remap, Slot


class Remapper:
    """The base class of a plugin that overrides where resources and vertex inputs go.

    Each method must work from its arguments alone, since the results are cached. `register` is spelt as in a header,
    such as `t3`, and is None if the source gives the resource no register.
    """

    def slot(self, stage: str, name: str, register: str | None, space: int) -> Slot | None:
        """Returns the set and binding for a resource, or None to leave the choice to the layout."""
        return None

    def is_push_constant(self, stage: str, name: str, register: str | None, space: int) -> bool:
        """Returns whether this cbuffer should become the stage's push constants."""
        return False

    def vertex_location(self, semantic: str) -> int | None:
        """Returns the location for a vertex input such as `TEXCOORD0`, or None to leave the choice to the cooker."""
        return None


class TableRemapper(Remapper):
    def __init__(self, table: Remap, behind: Remapper) -> None:
        self._table = table
        self._behind = behind

    def slot(self, stage: str, name: str, register: str | None, space: int) -> Slot | None:
        return self._table.registers.get(_spell(register, space)) or self._behind.slot(stage, name, register, space)

    def is_push_constant(self, stage: str, name: str, register: str | None, space: int) -> bool:
        is_in_table = name in self._table.push_constants or _spell(register, space) in self._table.push_constants
        return is_in_table or self._behind.is_push_constant(stage, name, register, space)

    def vertex_location(self, semantic: str) -> int | None:
        return self._table.vertex_inputs.get(semantic, self._behind.vertex_location(semantic))


def _spell(register: str | None, space: int) -> str:
    return f"{register}, space{space}" if space else f"{register}"
