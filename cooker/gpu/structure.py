"""The base of Vulkan's structures, which are written like designated initializers in C."""

import ctypes
from typing import Any, ClassVar


class Handle(ctypes.c_uint64):
    """The handle of any Vulkan object. A dispatchable handle is a pointer, which has the same 64 bits."""


class Structure(ctypes.Structure):
    """A pointer field accepts a structure, a string, bytes or a list.

    The structure keeps that value alive, and sets the field that holds its length.
    """

    TYPE: ClassVar[int | None] = None
    LENGTHS: ClassVar[tuple[tuple[str, str], ...]] = ()

    def __init__(self, **fields: Any) -> None:
        super().__init__()
        self._kept: list[object] = []
        if self.TYPE is not None:
            self.sType = self.TYPE
        kinds, lengths = {each[0]: each[1] for each in self._fields_}, dict(self.LENGTHS)
        for name, value in fields.items():
            if name in lengths:
                setattr(self, lengths[name], len(value))
            self._kept.append(value)
            setattr(self, name, self._address_of(value) if kinds[name] is ctypes.c_void_p else value)

    def _address_of(self, value: Any) -> int | None:
        if value is None:
            return None
        if isinstance(value, str | bytes):
            value = ctypes.create_string_buffer(value.encode() if isinstance(value, str) else value)
        elif isinstance(value, list):
            items = [ctypes.c_void_p(self._address_of(each)) if isinstance(each, str) else each for each in value]
            kind: Any = type(items[0]) if items and not isinstance(items[0], int) else ctypes.c_uint32
            value = (kind * len(items))(*items)
        self._kept.append(value)
        return ctypes.addressof(value)
