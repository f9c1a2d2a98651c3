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


def vector_of(expression: e.Expression) -> Vector:
    assert isinstance(expression.type, Vector)
    return expression.type


def _global(printer: Printer, variable: e.Global) -> str:
    if (name := names.of_global(variable.path, variable.name)) not in printer.needs.declarations:
        printer.needs.add(of_global(variable))
    return name


def _port(printer: Printer, port: e.Port) -> str:
    printer.needs.ports[name := name_of_port(port)] = port
    return name


def _at_address(printer: Printer, access: e.AtAddress) -> str:
    printer.needs.extensions.add("buffer_reference")
    layout = f"layout(buffer_reference, std430, buffer_reference_align = {access.alignment})"
    pointer = printer.named("pointer", f"{layout} buffer {{name}} {{ {printer.type(access.type)} value; }};")
    return f"{pointer}({printer.operands(access.address)[0]}).value"


def _member(printer: Printer, member: e.Member) -> str:
    assert isinstance(member.base.type, Struct)
    name = names.of_member(member.index, member.base.type.fields[member.index].name)
    return f"{printer.primary(member.base)}.{name}"


def _index(printer: Printer, access: e.Index) -> str:
    is_table = isinstance(access.base, e.Constant) and not isinstance(access.index, e.Constant)
    base = printer.text(access.base) if is_table else printer.primary(access.base)
    return f"{base}[{printer.index(access.index, _known_length(access.base.type))}]"


def _known_length(type: Type) -> int:
    if isinstance(type, Array):
        return 0 if type.sized_by else type.length or _ENDLESS
    return type.rows if isinstance(type, Matrix) else type.size


def _swizzle(printer: Printer, swizzle: e.Swizzle) -> str:
    return f"{printer.primary(swizzle.base)}.{''.join(['xyzw'[each] for each in swizzle.components])}"


def _convert(printer: Printer, conversion: e.Convert) -> str:
    """Prints a conversion.

    In GLSL that keeps the precision of its operand, so a copy is added to change the precision.
    """
    source, target, (text,) = vector_of(conversion.operand), vector_of(conversion), printer.operands(conversion.operand)
    if source.scalar.is_relaxed and not target.scalar.is_relaxed:
        text = printer.copy(_FULL[source.scalar].vector(source.size), text)
    text = f"{printer.type(target)}({text})"
    return printer.copy(target, text) if target.scalar.is_relaxed and not source.scalar.is_relaxed else text


def _construct(printer: Printer, construction: e.Construct) -> str:
    if not construction.type.size:
        return printer.undefined(construction.type)
    return f"{printer.type(construction.type)}({', '.join(printer.operands(*construction.parts))})"


def _unary(printer: Printer, unary: e.Unary) -> str:
    operand = printer.primary(unary.operand)
    is_function = unary.operator is UnaryOperator.NOT and unary.type.size > 1
    return f"not({operand})" if is_function else unary.operator.value + operand


def _binary(printer: Printer, binary: e.Binary) -> str:
    operator, type = binary.operator, vector_of(binary.left)
    if operator in _EAGER:
        return printer.instruction(_EAGER[operator], binary.type, binary.left, binary.right)
    if operator is Operator.REMAINDER and type.scalar.kind != "uint":
        # GLSL's remainder has the sign of the divisor.
        return printer.instruction(Op.FRem if type.scalar.is_float else Op.SRem, type, binary.left, binary.right)
    if type.size > 1 and operator in _BY_COMPONENTS:
        return f"{_BY_COMPONENTS[operator]}({', '.join(printer.operands(binary.left, binary.right))})"
    return printer.infix(binary.left, operator.value, binary.right)


def _select(printer: Printer, select: e.Select) -> str:
    if vector_of(select).scalar is Scalar.RELAXED_FLOAT:  # an intrinsic's result would not be relaxed
        return f"mix({', '.join(printer.operands(select.second, select.first, select.condition))})"
    return printer.instruction(Op.Select, select.type, select.condition, select.first, select.second)


def _length(printer: Printer, length: e.Length) -> str:
    array = names.of_member(0, length.buffer.resource.contents.fields[0].name)
    return f"uint({printer.descriptor(length.buffer)}.{array}.length())"


def _call(printer: Printer, call: e.Call) -> str:
    return f"{names.of_global(call.routine.path, call.routine.name)}({printer.listed(call.arguments)})"


PRINTERS: Printers = {
    e.Constant: Printer.constant,
    e.Local: Printer.local,
    e.Global: _global,
    e.Port: _port,
    e.Contents: lambda printer, expression: printer.descriptor(expression.buffer),
    e.AtAddress: _at_address,
    e.Member: _member,
    e.Index: _index,
    e.Swizzle: _swizzle,
    e.Specialization: lambda printer, expression: printer.copy(expression.type, printer.specialization(expression)),
    e.Convert: _convert,
    e.Bitcast: lambda printer, expression: printer.instruction(Op.Bitcast, expression.type, expression.operand),
    e.Construct: _construct,
    e.Unary: _unary,
    e.Binary: _binary,
    e.Select: _select,
    e.Length: _length,
    e.Call: _call,
}
