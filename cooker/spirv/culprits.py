"""Finds the variables of a module that make it need a device feature."""

from collections.abc import Iterator

from cooker.spirv.accesses import find_accesses
from cooker.spirv.code import Code
from cooker.spirv.enums import Decoration, Op, StorageClass
from cooker.spirv.features import atomic_needs
from cooker.spirv.module import Module
from cooker.spirv.types import ARRAYS, without_arrays


def slots_with_texel_atomics(spirv: bytes) -> set[tuple[int | None, int | None]]:
    """Returns the set and binding of each image and texel buffer that an atomic operation works on."""
    module = Module(spirv)
    return {
        (module.decoration(variable, Decoration.DescriptorSet), module.decoration(variable, Decoration.Binding))
        for variable, uses in find_accesses(module).items()
        if any(use.instruction.op == Op.ImageTexelPointer for use in uses)
    }


def atomic_variables(module: Module, feature: str) -> Iterator[str]:
    """Yields the name of each variable on which an atomic operation needs this feature."""
    pointers = {pointer for pointer, need in atomic_needs(module, Code(module)) if need == feature}
    for variable, uses in find_accesses(module).items():
        made = (use.instruction for use in uses if use.makes_pointer or use.instruction.op == Op.ImageTexelPointer)
        if variable in pointers or any(each.operands[1] in pointers for each in made):
            yield _name(module, variable)


def images_in(module: Module, writes: bool) -> set[str]:
    """Returns the names of the images that the code writes, or else of those that it reads without a sampler."""
    if writes:
        images = {each.operands[0] for each in module.in_body(Op.ImageWrite)}
    else:
        images = {each.operands[2] for each in module.in_body(Op.ImageRead, Op.ImageSparseRead)}
    for copy in reversed(module.in_body(Op.CopyObject)):
        if copy.operands[1] in images:
            images.add(copy.operands[2])
    return {
        _name(module, variable)
        for variable, uses in find_accesses(module).items()
        if any(use.instruction.op == Op.Load and use.instruction.operands[1] in images for use in uses)
    }


def indexed_arrays(module: Module) -> set[str]:
    """Returns the names of the arrays of descriptors that have a computed index."""
    accesses = find_accesses(module)
    return {
        _name(module, variable)
        for variable in module.variables(StorageClass.UniformConstant, StorageClass.Uniform, StorageClass.StorageBuffer)
        if module[module.pointee(variable)].op in ARRAYS
        and any(use.indices and module.integer(use.indices[0]) is None for use in accesses[variable])
    }


def _name(module: Module, variable: int) -> str:
    return module.name(variable) or module.name(without_arrays(module, module.pointee(variable))[0])
