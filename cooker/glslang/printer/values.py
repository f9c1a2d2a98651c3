"""Prints variables, the parts of values, conversions, operators and calls."""

from cooker.glslang.printer import names
from cooker.glslang.printer.globals import name_of_port, of_global
from cooker.glslang.printer.printer import Printer, Printers
from cooker.lowered import expressions as e
from cooker.lowered.operations import Operator, UnaryOperator
from cooker.lowered.types import Array, Matrix, Scalar, Struct, Type, Vector
from cooker.spirv.enums import Op

_ENDLESS = 2**31  # glslang takes this for the length of an unbounded array
_FULL = {Scalar.RELAXED_FLOAT: Scalar.FLOAT, Scalar.RELAXED_INT: Scalar.INT, Scalar.RELAXED_UINT: Scalar.UINT}
_EAGER = {Operator.AND: Op.LogicalAnd, Operator.OR: Op.LogicalOr}  # GLSL's own operators branch
_BY_COMPONENTS = {
    Operator.EQUAL: "equal",
    Operator.UNEQUAL: "notEqual",
    Operator.LESS: "lessThan",
    Operator.AT_MOST: "lessThanEqual",
    Operator.GREATER: "greaterThan",
    Operator.AT_LEAST: "greaterThanEqual",
}


def vector_of(found: e.Expression) -> Vector:
    assert isinstance(found.type, Vector)
    return found.type


def _global(printer: Printer, found: e.Global) -> str:
    if (name := names.of_global(found.path, found.name)) not in printer.needs.declarations:
        printer.needs.add(of_global(found))
    return name


def _port(printer: Printer, found: e.Port) -> str:
    printer.needs.ports[name := name_of_port(found)] = found
    return name


def _at_address(printer: Printer, found: e.AtAddress) -> str:
    printer.needs.extensions.add("buffer_reference")
    layout = f"layout(buffer_reference, std430, buffer_reference_align = {found.alignment})"
    pointer = printer.named("pointer", f"{layout} buffer {{name}} {{ {printer.type(found.type)} value; }};")
    return f"{pointer}({printer.operands(found.address)[0]}).value"


def _member(printer: Printer, found: e.Member) -> str:
    assert isinstance(found.base.type, Struct)
    name = names.of_member(found.index, found.base.type.fields[found.index].name)
    return f"{printer.primary(found.base)}.{name}"


def _index(printer: Printer, found: e.Index) -> str:
    is_table = isinstance(found.base, e.Constant) and not isinstance(found.index, e.Constant)
    base = printer.text(found.base) if is_table else printer.primary(found.base)
    return f"{base}[{printer.index(found.index, _known_length(found.base.type))}]"


def _known_length(type: Type) -> int:
    if isinstance(type, Array):
        return 0 if type.sized_by else type.length or _ENDLESS
    return type.rows if isinstance(type, Matrix) else type.size


def _swizzle(printer: Printer, found: e.Swizzle) -> str:
    return f"{printer.primary(found.base)}.{''.join(['xyzw'[each] for each in found.components])}"


def _convert(printer: Printer, found: e.Convert) -> str:
    """Prints a conversion.

    In GLSL that keeps the precision of its operand, so a copy is added to change the precision.
    """
    source, target, (text,) = vector_of(found.operand), vector_of(found), printer.operands(found.operand)
    if source.scalar.is_relaxed and not target.scalar.is_relaxed:
        text = printer.copy(_FULL[source.scalar].vector(source.size), text)
    text = f"{printer.type(target)}({text})"
    return printer.copy(target, text) if target.scalar.is_relaxed and not source.scalar.is_relaxed else text


def _construct(printer: Printer, found: e.Construct) -> str:
    if not found.type.size:
        return printer.undefined(found.type)
    return f"{printer.type(found.type)}({', '.join(printer.operands(*found.parts))})"


def _unary(printer: Printer, found: e.Unary) -> str:
    operand = printer.primary(found.operand)
    is_function = found.operator is UnaryOperator.NOT and found.type.size > 1
    return f"not({operand})" if is_function else found.operator.value + operand


def _binary(printer: Printer, found: e.Binary) -> str:
    operator, type = found.operator, vector_of(found.left)
    if operator in _EAGER:
        return printer.instruction(_EAGER[operator], found.type, found.left, found.right)
    if operator is Operator.REMAINDER and type.scalar.kind != "uint":
        # GLSL's remainder has the sign of the divisor.
        return printer.instruction(Op.FRem if type.scalar.is_float else Op.SRem, type, found.left, found.right)
    if type.size > 1 and operator in _BY_COMPONENTS:
        return f"{_BY_COMPONENTS[operator]}({', '.join(printer.operands(found.left, found.right))})"
    return printer.infix(found.left, operator.value, found.right)


def _select(printer: Printer, found: e.Select) -> str:
    if vector_of(found).scalar is Scalar.RELAXED_FLOAT:  # an intrinsic's result would not be relaxed
        return f"mix({', '.join(printer.operands(found.second, found.first, found.condition))})"
    return printer.instruction(Op.Select, found.type, found.condition, found.first, found.second)


def _length(printer: Printer, found: e.Length) -> str:
    array = names.of_member(0, found.buffer.resource.contents.fields[0].name)
    return f"uint({printer.descriptor(found.buffer)}.{array}.length())"


def _call(printer: Printer, found: e.Call) -> str:
    return f"{names.of_global(found.routine.path, found.routine.name)}({printer.listed(found.arguments)})"


PRINTERS: Printers = {
    e.Constant: Printer.constant,
    e.Local: Printer.local,
    e.Global: _global,
    e.Port: _port,
    e.Contents: lambda printer, found: printer.descriptor(found.buffer),
    e.AtAddress: _at_address,
    e.Member: _member,
    e.Index: _index,
    e.Swizzle: _swizzle,
    e.Specialization: lambda printer, found: printer.copy(found.type, printer.specialization(found)),
    e.Convert: _convert,
    e.Bitcast: lambda printer, found: printer.instruction(Op.Bitcast, found.type, found.operand),
    e.Construct: _construct,
    e.Unary: _unary,
    e.Binary: _binary,
    e.Select: _select,
    e.Length: _length,
    e.Call: _call,
}
