"""A lossless encoding of SPIR-V that makes similar modules look alike to zstd.

One added instruction renumbers every id after it, so two permutations share few raw bytes. Here an id is written by
its relation to the code around it, which stays the same. A block lists the forms of its instructions, each with a
mask of the operands to treat as ids. So the decoder knows no opcodes, and a wrong mask costs only bytes.
"""

from array import array
from collections.abc import Iterator, Sequence

from cooker import _native
from cooker.bundle.operands import id_mask
from cooker.spirv.enums import Op

_HEADER_WORDS = 5
_WORD = 0xFFFFFFFF
_RECENT = 256
_REACH = 256  # an id further ahead than this is a stray, and does not move `fresh`
_FRESH, _FAR = 0, 1  # in a function, the other even codes count back, and the other odd ones index `recent`


class _Ids:
    """What the decoder tracks through one module, as the encoder in native/compact.cpp did."""

    def __init__(self) -> None:
        self.fresh = 1
        self.previous = [0] * 256
        self.recent: list[int] = []
        self.last_far = 0

    def saw(self, value: int) -> None:
        if self.fresh <= value < self.fresh + _REACH:
            self.fresh = value + 1 & _WORD

    def far(self, value: int) -> None:
        self.last_far = value
        self.recent.insert(0, value)
        del self.recent[_RECENT:]


def encode(modules: Sequence[bytes]) -> tuple[bytes, list[bytes]]:
    """Returns the table of forms that starts the block, and each module's own bytes."""
    forms, encoded = _native.compact(modules, _mask)
    return _to_varint(len(forms)) + b"".join(_to_varint(first) + _mask(first) for first in forms), encoded


def decode(block: bytes, data: bytes, size: int) -> bytes:
    """Returns the module that `data` encodes, with the forms in `block`.

    Raises ValueError unless it has `size` bytes.
    """
    try:
        forms, codes = _read_forms(block), _from_varints(iter(data))
        words = [next(codes) for _ in range(_HEADER_WORDS)]
        ids, in_functions = _Ids(), False
        for index in codes:
            first, mask = forms[index]
            words.append(first)
            in_functions |= first & 0xFFFF == Op.Function
            for operand in range((first >> 16) - 1):
                value = next(codes)
                if mask >> operand & 1:
                    value = _decode_id(value, codes, ids, None if in_functions else _slot(first, operand))
                words.append(value)
        module = array("I", words).tobytes()
    except (StopIteration, IndexError, OverflowError) as error:
        raise ValueError("bad compact SPIR-V") from error
    if len(module) != size:
        raise ValueError("compact SPIR-V of the wrong size")
    return module


def _decode_id(code: int, codes: Iterator[int], ids: _Ids, slot: int | None) -> int:
    if code == _FRESH:
        value = ids.fresh
    elif slot is not None:
        value = ids.previous[slot] = ids.previous[slot] + _unzigzag(code - 1) & _WORD
    elif code == _FAR:
        ids.far(value := ids.last_far + _unzigzag(next(codes)) & _WORD)
    elif code & 1:
        ids.recent.insert(0, value := ids.recent.pop((code - 3) // 2))
    else:
        value = ids.fresh - code // 2 & _WORD
    ids.saw(value)
    return value


def _read_forms(block: bytes) -> list[tuple[int, int]]:
    data = iter(block)
    numbers = _from_varints(data)
    forms = []
    for _ in range(next(numbers)):
        if not 0 < (first := next(numbers)) >> 16 <= 0xFFFF:
            raise ValueError("an instruction of impossible length")
        forms.append((first, int.from_bytes([next(data) for _ in range(_mask_size(first))], "little")))
    return forms


def _slot(first: int, operand: int) -> int:
    return first % 64 * 4 + min(operand, 3)


def _mask(first: int) -> bytes:
    return id_mask(first & 0xFFFF, (first >> 16) - 1).to_bytes(_mask_size(first), "little")


def _mask_size(first: int) -> int:
    return ((first >> 16) + 6) // 8


def _unzigzag(code: int) -> int:
    return ~(code >> 1) if code & 1 else code >> 1


def _to_varint(number: int) -> bytes:
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + _to_varint(number >> 7)


def _from_varints(data: Iterator[int]) -> Iterator[int]:
    number = shift = 0
    for byte in data:
        number |= (byte & 0x7F) << shift
        shift += 7
        if byte < 0x80:
            yield number
            number = shift = 0
        elif shift >= 35:
            raise ValueError("a number is too long")
