"""Buffer addresses: `vk::RawBufferLoad`, `vk::RawBufferStore` and `vk::BufferPointer`."""

from cooker.base.notes import ShaderFault
from cooker.hlsl.check import conversions
from cooker.hlsl.check.calls import CallSite
from cooker.hlsl.check.inquiry import ProgramInquiry
from cooker.hlsl.check.type_names import check_addressed
from cooker.hlsl.tree import build, nodes
from cooker.hlsl.tree.nodes import Constant, Expression
from cooker.hlsl.tree.types import UINT, UINT64, VOID, Numeric, Pointer, Struct, Type, innermost, pointer_to


class Addresses:
    def __init__(self, inquiry: ProgramInquiry, addressed: dict[Struct, None]) -> None:
        """Each struct that the code reaches through an address is added to `addressed`."""
        self._inquiry, self._addressed = inquiry, addressed

    def intrinsic(self, name: str, type: Type | None, alignment: int, by_rows: bool, site: CallSite) -> Expression:
        """Checks a load, a store or a pointer cast. `type` and `alignment` come from the call's angle brackets."""
        if name.endswith("_cast"):
            if not type or len(site.values) != 1:
                raise site.no_match(name, [f"vk::BufferPointer<T, A> {name}<T, A>(pointer)"])
            check_addressed(type, alignment, site.at)
            return build.convert(pointer_to(type, alignment, by_rows), site.passed(0, UINT64.one, "in"))
        count = 2 if name == "RawBufferStore" else 1
        stated = site.values[count:]
        if len(site.values) - count not in (0, 1) or not all(isinstance(each, Constant) for each in stated):
            operands = "uint64_t address, T value" if count == 2 else "uint64_t address"
            raise site.no_match(name, [f"vk::{name}<T>({operands}), with or without a constant alignment"])
        type = type or (conversions.concrete(site.values[1]).type if count == 2 else UINT.one)
        alignment = next((int(each.values[0]) for each in stated if isinstance(each, Constant)), 0)
        memory = self._at(site.passed(0, UINT64.one, "in"), type, alignment, by_rows, site.at)
        if count == 1:
            return memory
        return nodes.Sequence(VOID, nodes.Assign(type, memory, site.passed(1, type, "in")), Constant(VOID, ()))

    def method(self, receiver: Expression, pointer: Pointer, name: str, site: CallSite) -> Expression:
        if name != "Get" or site.values:
            raise site.no_match(name, [f"{pointer.target} Get()"])
        return self._at(
            build.convert(UINT64.one, receiver), pointer.target, pointer.alignment, pointer.by_rows, site.at
        )

    def _at(self, address: Expression, type: Type, alignment: int, by_rows: bool, at: int) -> Expression:
        check_addressed(type, alignment, at)
        if isinstance(type, Struct) and not type.is_complete:  # A pointer may come before its struct, as in a list.
            if not (defined := self._inquiry.completed(type)):
                raise ShaderFault(f"{type} is declared, but never defined", at)
            type = defined
        if isinstance(inner := innermost(type), Struct):
            self._addressed[inner] = None
        return nodes.Dereference(type, address, alignment, by_rows)


def pointer_in(type: Type) -> Pointer | None:
    return type.scalar if isinstance(type, Numeric) and isinstance(type.scalar, Pointer) else None
