"""The bindings and offsets in what DXC gives by itself, to hold an import against."""

from cooker.spirv.enums import Decoration, Op
from cooker.spirv.module import Module
from cooker.spirv.types import ARRAYS, without_arrays
from cooker_dxc.library import Library

_LAYOUT = (Decoration.Offset, Decoration.MatrixStride, Decoration.RowMajor)


def as_shadermake_calls_it(source, profile, entry="main", shifts=(100, 200, 300, 400), more=(), load=None):
    arguments = ["source", "-T", f"{profile}_6_5", "-E", entry, "-enable-16bit-types", "-spirv", *more]
    arguments.append("-Vd")  # DXC 1.9 would refuse its own arrays of arrays of matrices
    for space in range(8):
        for kind, shift in zip("stbu", shifts, strict=True):
            arguments += [f"-fvk-{kind}-shift", str(shift), str(space)]
    spirv, log = Library().run(source, [*arguments, "-fspv-target-env=vulkan1.2"], *filter(None, [load]))
    assert spirv, log
    return spirv


def layout_in(spirv):
    """For each resource, its set and binding, and all offsets and strides in it."""
    module = Module(spirv)

    def shape(type_id):
        op, parts = module[type_id].op, module[type_id].operands[1:]
        if op in ARRAYS:
            return module.decoration(type_id, Decoration.ArrayStride), shape(parts[0])
        members = enumerate(parts) if op == Op.TypeStruct else ()
        return [(placing(type_id, at, part), shape(part)) for at, part in members]

    def placing(struct, at, part):
        is_nested = len(without_arrays(module, part)[1]) > 1  # DXC then forgets to say how a matrix lies
        return [module.decorated(struct, at).get(each) for each in _LAYOUT[: 1 if is_nested else None]]

    variables = (each.operands[1] for each in module.globals if each.op == Op.Variable)
    return {
        module.name(each).removeprefix("counter.var.") + "@count" * module.name(each).startswith("counter."): (
            [module.decoration(each, kind) for kind in (Decoration.DescriptorSet, Decoration.Binding)],
            shape(module.pointee(each)),
        )
        for each in variables
        if Decoration.Binding in module.decorated(each)
    }
