"""Expressions. `stand_ins.py` says what becomes of each stand-in."""

from collections.abc import Callable, Iterable
from typing import Any

from cooker.glslang.per_vertex import AT_VERTEX
from cooker.glslang.printer import names
from cooker.glslang.printer.declarations import DeclarationPrinter
from cooker.hlsl.lower.arithmetic import is_wide_integer
from cooker.hlsl.lower.subset import Invoke
from cooker.hlsl.tree import build, nodes
from cooker.hlsl.tree.nodes import Constant, Expression
from cooker.hlsl.tree.symbols import Variable
from cooker.hlsl.tree.types import BOOL, FLOAT, UINT, VOID, Numeric, Object, Type
from cooker.spirv.enums import Op

# For 64-bit integers: each operator's instruction if they are signed, and if not.
_WIDE = {
    **{"+": (Op.IAdd, Op.IAdd), "-": (Op.ISub, Op.ISub), "*": (Op.IMul, Op.IMul)},
    **{"/": (Op.SDiv, Op.UDiv), "%": (Op.SRem, Op.UMod), "<<": (Op.ShiftLeftLogical, Op.ShiftLeftLogical)},
    **{">>": (Op.ShiftRightArithmetic, Op.ShiftRightLogical), "&": (Op.BitwiseAnd, Op.BitwiseAnd)},
    **{"|": (Op.BitwiseOr, Op.BitwiseOr), "^": (Op.BitwiseXor, Op.BitwiseXor)},
    **{"==": (Op.IEqual, Op.IEqual), "!=": (Op.INotEqual, Op.INotEqual)},
    **{"<": (Op.SLessThan, Op.ULessThan), "<=": (Op.SLessThanEqual, Op.ULessThanEqual)},
    **{">": (Op.SGreaterThan, Op.UGreaterThan), ">=": (Op.SGreaterThanEqual, Op.UGreaterThanEqual)},
}


class ExpressionPrinter(DeclarationPrinter):
    def __init__(self) -> None:
        super().__init__()
        self.stand_ins: set[str] = set()
        self._locals: dict[Variable, str] = {}

    def expression(self, found: Expression) -> str:
        return _PRINTERS[type(found)](self, found)

    def listed(self, arguments: Iterable[Expression]) -> str:
        return ", ".join([self.expression(each) for each in arguments])

    def local(self, variable: Variable) -> str:
        if variable not in self._locals:
            self._locals[variable] = names.of_local(len(self._locals), variable.name)
        return self._locals[variable]

    def _stand_in(self, what: str, result: Type, *arguments: Expression) -> str:
        """A call of a function without meaning, which is replaced in the SPIR-V."""
        given = [self.type(each.type) for each in arguments]
        name = f"{names.STAND_IN}{what}__{'_'.join([self.type(result), *given])}"
        parameters = ", ".join(f"const {type} p{index}" for index, type in enumerate(given))
        body = "" if result is VOID else f"{self.type(result)} result; return result;"
        self.needs[name] = f"{self.type(result)} {name}({parameters}) {{ {body} }}"
        self.stand_ins.add(what)
        return f"{name}({self.listed(arguments)})"

    def _instruction(self, op: Op, result: Type, *operands: Expression) -> str:
        return self._stand_in(f"op_{op.name}", result, *operands)

    def _constant(self, found: Constant) -> str:
        if isinstance(found.type, Numeric) and is_wide_integer(found.type):
            high, low = divmod(int(found.values[0]) % 2**64, 2**32)
            return self._instruction(Op.Bitcast, found.type, Constant(UINT.vector(2), (low, high)))
        return self.constant(found)

    def _reference(self, found: nodes.Reference) -> str:
        variable = found.variable
        return self.local(variable) if variable.storage == "local" else self.global_variable(variable)

    def _member(self, found: nodes.Member) -> str:
        return f"{self.expression(found.base)}.{names.of_member(found.field.word, found.field.name)}"

    def _index(self, found: nodes.Index) -> str:
        return f"{self.expression(found.base)}[{self.expression(found.index)}]"

    def _swizzle(self, found: nodes.Swizzle) -> str:
        return f"{self.expression(found.base)}.{''.join(['xyzw'[each] for each in found.components])}"

    def _convert(self, found: nodes.Convert) -> str:
        source, target, operand = build.numeric(found.operand), build.numeric(found), found.operand
        if not is_wide_integer(source) and not is_wide_integer(target):
            return f"{target.name}({self.expression(operand)})"
        if self.type(source) == self.type(target):
            return self.expression(operand)
        if target.scalar is BOOL:
            return self._instruction(Op.INotEqual, target, operand, build.constant(source, 0))
        is_signed = "int" in (source.scalar.kind, target.scalar.kind if source.scalar.kind == "float" else "")
        if source.scalar.kind == "float":
            op = Op.ConvertFToS if is_signed else Op.ConvertFToU
        elif target.scalar.kind == "float":
            op = Op.ConvertSToF if is_signed else Op.ConvertUToF
        else:
            op = Op.SConvert if is_signed or is_wide_integer(source) else Op.UConvert
        return self._instruction(op, target, nodes.Convert(UINT.one, operand) if source.scalar is BOOL else operand)

    def _construct(self, found: nodes.Construct) -> str:
        """A struct or an array is constructed only where a variable is declared."""
        listed = self.listed(found.parts)
        return f"{self.type(found.type)}({listed})" if isinstance(found.type, Numeric) else f"{{{listed}}}"

    def _unary(self, found: nodes.Unary) -> str:
        if is_wide_integer(build.numeric(found)):
            return self._instruction(Op.SNegate if found.operator == "-" else Op.Not, found.type, found.operand)
        return f"({found.operator}{self.expression(found.operand)})"

    def _binary(self, found: nodes.Binary) -> str:
        operator, scalar = found.operator, build.numeric(found.left).scalar
        if scalar.bits == 64 and scalar.is_integer:
            return self._instruction(_WIDE[operator][scalar.kind == "uint"], found.type, found.left, found.right)
        if operator == "%" and scalar.kind == "float":  # glslang's has the divisor's sign
            return self._instruction(Op.FRem, found.type, found.left, found.right)
        return f"({self.expression(found.left)} {operator} {self.expression(found.right)})"

    def _select(self, found: nodes.Select) -> str:
        return (
            f"({self.expression(found.condition)} ? {self.expression(found.first)} : {self.expression(found.second)})"
        )

    def _assign(self, found: nodes.Assign) -> str:
        return f"{self.expression(found.target)} = {self.expression(found.value)}"

    def _invoke(self, found: Invoke) -> str:
        function = found.routine.function
        return f"{names.of_global(function.path, function.name)}({self.listed(found.arguments)})"

    def _intrinsic(self, found: nodes.Intrinsic) -> str:
        name = found.name
        if name == "bits":
            return self._instruction(Op.Bitcast, found.type, *found.arguments)
        if name == "GetAttributeAtVertex":
            return self._instruction(AT_VERTEX, found.type, *found.arguments)
        if name == "component":
            vector, index = (self.type(each.type) for each in found.arguments)
            body = f"(const {vector} p0, const {index} p1) {{ return p0[p1]; }}"
            return (
                f"{self.named('component', f'{self.type(found.type)} {{name}}{body}')}({self.listed(found.arguments)})"
            )
        if name == "resident" or name.startswith(("read ", "write ")):
            return self._stand_in(name.replace(" ", "_"), found.type, *found.arguments)
        call = f"{name}({self.listed(found.arguments)})"
        return (
            f"({self._stand_in('exclusive', VOID)}, {call})" if name in ("WavePrefixSum", "WavePrefixProduct") else call
        )

    def _method(self, found: nodes.Method) -> str:
        name, arguments, receiver = found.name, dict(found.arguments), self.expression(found.object)
        if name == "Pick":
            return self._stand_in("pick", VOID, arguments["index"])
        if name == "Stride":
            return self._stand_in(f"stride_{receiver}", UINT.one)
        if isinstance(found.object.type, Object) and not found.object.type.kind and arguments:
            flat = f"{names.of_wrapper(names.FLATTEN)}({self.listed(arguments.values())})"
            stream = self._stand_in(f"stream_{self.type(arguments['value'].type)}", VOID)
            return f"({stream}, {receiver}.Append({flat}))"
        before = (
            [self._stand_in("clamp", VOID, build.convert(FLOAT.one, arguments.pop("clamp")))]
            if "clamp" in arguments
            else []
        )
        before += [self._stand_in("unbiased", VOID)] if name == "GatherCmpRed" and "offset" not in arguments else []
        before += [self._stand_in("sparse", VOID)] if found.is_sparse else []
        before += [self._stand_in("signed", VOID)] if name.endswith("Signed") else []
        call = f"{receiver}.{name.removesuffix('Signed')}({self.listed(arguments.values())})"
        if name == "Fetch":
            indices = "".join(f"[{self.expression(each)}]" for each in arguments.values())
            call = f"{receiver}{'.mips' if 'level' in arguments else ''}{indices}"
        return f"({', '.join([*before, call])})" if before else call


_PRINTERS: dict[type, Callable[[ExpressionPrinter, Any], str]] = {
    nodes.Constant: ExpressionPrinter._constant,
    nodes.Text: lambda printer, found: found.literal,
    nodes.Reference: ExpressionPrinter._reference,
    nodes.Member: ExpressionPrinter._member,
    nodes.Index: ExpressionPrinter._index,
    nodes.Swizzle: ExpressionPrinter._swizzle,
    nodes.Convert: ExpressionPrinter._convert,
    nodes.Construct: ExpressionPrinter._construct,
    nodes.Unary: ExpressionPrinter._unary,
    nodes.Binary: ExpressionPrinter._binary,
    nodes.Select: ExpressionPrinter._select,
    nodes.Assign: ExpressionPrinter._assign,
    nodes.Intrinsic: ExpressionPrinter._intrinsic,
    nodes.Method: ExpressionPrinter._method,
    Invoke: ExpressionPrinter._invoke,
}
