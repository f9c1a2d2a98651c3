"""Rewrites the expressions that DXC would translate wrongly to SPIR-V. Its own syntax tree says where they are."""

import re
from collections.abc import Iterator

from cooker.sdk import ShaderFault
from cooker.sdk.hlsl import MSAD4, Edits
from cooker_dxc.instructions import MARK
from cooker_dxc.tree import Node

# The tree costs a second run of DXC's front end, so it is read only for code that matches this pattern.
_SUSPECT = re.compile(
    r"\n(?:enum\n|(?:lit|msad4|sincos|Interlocked\w+64)\n\(|ReadClock\n|u?int64_t|long\n|\d\w*[lL][uU]?\n|\d\w{9}"
    r"|(?:<<|>>)\n(?!(?:[12]?\d|3[01])[uU]?\n[^-+*/%]))"
)
_LIT = (
    "float4 cooker_lit(float l, float h, float m) "
    "{ return float4(1, max(l, 0), min(l, h) < 0 ? 0 : m == 0 ? 1 : pow(h, m), 1); }"
)
_CALLED = re.compile(r"Function 0x(\w++) '(lit|msad4|sincos)' '[^(']*+\((vector<[^>]*+>|matrix<[^>]*+>|[^,)]*+)")
_WIDE_ATOMIC = re.compile(r" \.(Interlocked\w+64) ")
_RAW_BUFFERS = ("RWByteAddressBuffer", "RasterizerOrderedByteAddressBuffer")
_SCALAR = re.compile(r"(?:(?:vector|matrix)<)?([^,<>]*+)")
_OPERATOR = re.compile(r"[-+*/%]=")
_EFFECTS = re.compile(r"\+\+|--|(?<![=!<>])=(?!=)|\w \(")
_FLOATS = {"double": 64, "float": 32, "half": 16, "min16float": 16, "min10float": 16}
_INTEGERS = {"long long": 64, "int64_t": 64, "uint64_t": 64, "literal int": 64, "int": 32, "uint": 32}
_INTEGERS |= dict.fromkeys(("short", "int16_t", "uint16_t"), 16)


def is_suspect(code: str, has_16_bit_types: bool) -> bool:
    return has_16_bit_types or bool(_SUSPECT.search(f"\n{code}"))


def rewritten(code: str, nodes: list[Node], has_16_bit_types: bool) -> str:
    """Returns the repaired code, in which each token keeps its line. Raises ShaderFault for what cannot be repaired."""
    edits, written = Edits(code), [each for each in nodes if each.start >= 0]
    _refuse_wide_atomics(code, written)
    _mask_constant_shifts(edits, written)
    _mark_wide_integers(edits, written, has_16_bit_types)
    _widen_literals(edits, written)
    _convert_enums(edits, written)
    helpers = " ".join(dict.fromkeys(_replace_intrinsics(edits, written)))
    if not edits:
        return code
    return re.sub(r"(?m)^(?!#)", lambda _: f"{helpers} ", edits.applied(), count=1)


def _token(code: str, offset: int) -> int:
    return code.count("\n", 0, offset)


def _scalar(type: str) -> str:
    match = _SCALAR.match(type)
    return match[1].removeprefix("unsigned ") if match else ""


def _refuse_wide_atomics(code: str, nodes: list[Node]) -> None:
    """Refuses 64-bit atomics on byte address buffers. For Vulkan, DXC lacks most, and gives the others only 32 bits."""
    for node in nodes:
        method = _WIDE_ATOMIC.search(node.details) if node.kind == "MemberExpr" else None
        if method and node.children[0].type.endswith(_RAW_BUFFERS):
            remedy = "use a RWStructuredBuffer<uint64_t>, or set 'compiler: glslang'"
            raise ShaderFault(f"DXC has no 64-bit {method[1]} for Vulkan: {remedy}", _token(code, node.last))


def _replace_intrinsics(edits: Edits, nodes: list[Node]) -> Iterator[str]:
    """Redirects the calls of faulty intrinsics to functions of our own, and yields the code of those functions.

    DXC's `lit` multiplies by the exponent, its `msad4` shifts the wrong way, and its `sincos` reads the angle twice.
    """
    own = {each.address for each in nodes if each.kind == "FunctionDecl"}
    calls = [(each, _CALLED.search(each.details)) for each in nodes if each.kind == "DeclRefExpr"]
    for node, called in calls:
        if not called or called[1] in own:
            continue
        name, type = called[2], called[3].replace("literal ", "")
        edits.replace(node.last, node.last + len(name), f"cooker_{name}")
        if name == "sincos":
            yield f"void cooker_sincos({type} x, out {type} s, out {type} c) {{ s = sin(x); c = cos(x); }}"
        else:
            yield _LIT if name == "lit" else MSAD4


def _mask_constant_shifts(edits: Edits, nodes: list[Node]) -> None:
    """Masks the amount of each constant shift to its low bits, as Direct3D does. DXC would clamp it as it folds."""
    varying = set[Node]()
    for node in reversed(nodes):
        is_variable = node.kind == "DeclRefExpr" and "Var 0x" in node.details and "'const " not in node.details
        passes_on = node.kind not in ("ConditionalOperator", "UnaryExprOrTypeTraitExpr")
        if is_variable or (passes_on and not varying.isdisjoint(node.children)):
            varying.add(node)
    shifts: dict[tuple[int, int], list[Node]] = {}  # each instance of a template has a node of its own
    for node in nodes:
        is_shift = node.kind == "BinaryOperator" and node.details.endswith(("'<<'", "'>>'"))
        if is_shift and node not in varying and _scalar(node.type) in _INTEGERS:
            shifts.setdefault(node.children[1].span(edits.code), []).append(node)
    for span, instances in shifts.items():
        (left, amount), widths = instances[0].children, {_INTEGERS[_scalar(each.type)] for each in instances}
        if _is_below(amount, min(widths)):
            continue
        if len(widths) == 1:
            edits.wrap(*span, "((", f") & {min(widths) - 1})")
        elif all("<" not in each.type for each in instances):
            edits.wrap(*span, "((", f") & (8 * (int)sizeof(({edits.text(*left.span(edits.code))}) << 0) - 1))")


def _is_below(amount: Node, limit: int) -> bool:
    while amount.kind in ("ImplicitCastExpr", "ParenExpr") and amount.children:
        amount = amount.children[0]
    return amount.kind == "IntegerLiteral" and 0 <= int(amount.details.rpartition(" ")[2]) < limit


def _conversions(nodes: list[Node]) -> Iterator[tuple[Node, str]]:
    """Yields each expression that becomes a float, with that float's type."""
    for node in nodes:
        if node.kind.endswith("CastExpr") or node.kind == "InitListExpr":
            target = _scalar(node.type).partition(" [")[0]
            if target in _FLOATS:
                yield from ((each, target) for each in node.children if each.start >= 0)


def _mark_wide_integers(edits: Edits, nodes: list[Node], has_16_bit_types: bool) -> None:
    """Marks each integer that DXC would cut to the width of a float before converting it to that float.

    The SPIR-V for such a cut looks like that of two casts in the source. The mark lets
    `instructions.convert_whole_integers` tell them apart.
    """

    def is_cut(integer: str, real: str) -> bool:
        bits = _FLOATS.get(real, 64) if has_16_bit_types else max(_FLOATS.get(real, 64), 32)
        return integer != "literal int" and _INTEGERS.get(integer, 0) > bits

    for node in (each for each in nodes if each.kind == "CompoundAssignOperator"):
        target, value = node.children
        computed = re.search(r"ComputeResultTy=(?:'[^']*+':)?'([^']*+)'", node.details)
        if computed and is_cut(_scalar(target.type), _scalar(computed[1])):
            _spell_out_assignment(edits, target, value)
    for node, real in _conversions(nodes):
        if is_cut(_scalar(node.type), real):
            edits.wrap(*node.span(edits.code), *MARK)


def _spell_out_assignment(edits: Edits, target: Node, value: Node) -> None:
    """Rewrites `wide *= 0.5` as `wide = wide * 0.5`, so that the converted `wide` is an expression to mark."""
    span = target.span(edits.code)
    text, operator = edits.text(*span), _OPERATOR.search(edits.code, span[1])
    if not operator or _EFFECTS.search(text):
        message = "DXC would cut this integer before it converts it to a float: write 'x = x * y' for 'x *= y'"
        raise ShaderFault(message, _token(edits.code, target.start))
    edits.replace(*operator.span(), f"= {MARK[0]}{text}{MARK[1]} {operator[0][0]}")
    edits.wrap(*value.span(edits.code), "(", ")")


def _widen_literals(edits: Edits, nodes: list[Node]) -> None:
    """Adds a 64-bit suffix to large literals that DXC does not fold, as in `abs(-5000000000)`.

    HLSL's literals have 64 bits, but DXC would give those only 32.
    """
    wide = [each for each in nodes if each.kind.endswith("CastExpr") and _INTEGERS.get(_scalar(each.type)) == 64]
    operands = [(each.children[0], False) for each in wide if each.type != "literal int"]
    for root, is_float in (*operands, *((each, True) for each, _ in _conversions(nodes))):
        waiting, literals, is_folded = [root], list[Node](), True
        while waiting:
            if (node := waiting.pop()).type == "literal int":
                waiting += node.children
                is_folded &= node.kind not in ("CallExpr", "ConditionalOperator")
                if node.kind == "IntegerLiteral" and node.start >= 0 and not _is_below(node, 2**31):
                    literals.append(node)
        if literals and not is_folded:
            if is_float:
                edits.wrap(*root.span(edits.code), *MARK)
            for each in literals:
                edits.wrap(*each.span(edits.code), "", "ll")


def _convert_enums(edits: Edits, nodes: list[Node]) -> None:
    """Multiplies each plain enum that becomes a float by 1.

    DXC would keep the enum's bits. The product is an integer, which it converts.
    """
    enums = {
        constant.type: "unsigned" in each.type or each.type.startswith("uint")
        for each in nodes
        if each.kind == "EnumDecl" and not re.search(r" (class|struct) ", each.details)
        for constant in each.children
    }
    if not enums:
        return
    for node, real in _conversions(nodes):
        if node.type in enums:
            span = node.span(edits.code)
            if _FLOATS[real] < 32:
                edits.wrap(*span, *MARK)
            edits.wrap(*span, "((", ") * 1u)" if enums[node.type] else ") * 1)")
