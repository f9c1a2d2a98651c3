"""Prints the statements that are one expression in GLSL: stores, atomic operations, barriers and the like."""

from cooker.glslang.printer.images import SAMPLE, image_operand
from cooker.glslang.printer.printer import Operand, Printer, Printers, literal, word
from cooker.glslang.printer.values import vector_of
from cooker.lowered import statements as s
from cooker.lowered.expressions import Expression, Global, Index, Member, Swizzle, Texel
from cooker.lowered.operations import AtomicOperation
from cooker.lowered.types import VOID, is_specialized
from cooker.spirv.enums import Capability, Op, Scope

# SPIR-V's memory semantics.
_NONE, _ACQUIRE_RELEASE, _BUFFERS, _SHARED, _IMAGES = 0x0, 0x8, 0x40, 0x100, 0x800

# Each entry has the end of the name of GLSL's function for images, and then the instructions for unsigned and for
# signed operands.
_ATOMICS = {
    AtomicOperation.ADD: ("Add", Op.AtomicIAdd, Op.AtomicIAdd),
    AtomicOperation.AND: ("And", Op.AtomicAnd, Op.AtomicAnd),
    AtomicOperation.OR: ("Or", Op.AtomicOr, Op.AtomicOr),
    AtomicOperation.XOR: ("Xor", Op.AtomicXor, Op.AtomicXor),
    AtomicOperation.MIN: ("Min", Op.AtomicUMin, Op.AtomicSMin),
    AtomicOperation.MAX: ("Max", Op.AtomicUMax, Op.AtomicSMax),
    AtomicOperation.EXCHANGE: ("Exchange", Op.AtomicExchange, Op.AtomicExchange),
    AtomicOperation.COMPARE_EXCHANGE: ("CompSwap", Op.AtomicCompareExchange, Op.AtomicCompareExchange),
}


def _store(printer: Printer, store: s.Store) -> str:
    if is_specialized(store.target.type):  # GLSL refuses to assign a value of such a type
        return printer.instruction(Op.Store, VOID, printer.pointer(store.target), store.value)
    return f"{printer.text(store.target)} = {printer.text(store.value)}"


def _texel(printer: Printer, texel: Texel) -> str:
    size = texel.coordinates.type.size
    coordinates = f"{'int' if size == 1 else f'ivec{size}'}({printer.text(texel.coordinates)})"
    sample = f", int({printer.text(texel.sample)})" if texel.sample else ""
    return f"{printer.descriptor(texel.image)}, {coordinates}{sample}"


def _store_texel(printer: Printer, store: s.StoreTexel) -> str:
    texel = store.texel
    sample: list[Operand | Expression] = [literal(SAMPLE), texel.sample] if texel.sample else []
    return printer.instruction(
        Op.ImageWrite, VOID, image_operand(printer, texel.image), texel.coordinates, store.value, *sample
    )


def _atomic(printer: Printer, atomic: s.Atomic) -> str:
    (name, unsigned, signed), target, type = _ATOMICS[atomic.operation], atomic.target, vector_of(atomic.original)
    type = type if isinstance(target, Texel) else vector_of(target)  # the words of a byte address buffer have no sign
    spelled = printer.type(type)
    values = [Operand(spelled, f"{spelled}({printer.text(each)})") for each in (atomic.value, atomic.compared) if each]
    if isinstance(target, Texel):
        call = f"imageAtomic{name}({_texel(printer, target)}, {', '.join([each.text for each in reversed(values)])})"
    else:
        op = signed if vector_of(atomic.value).scalar.kind == "int" else unsigned
        scope = word(Scope.Workgroup if isinstance(_variable_of(target), Global) else Scope.Device)
        call = printer.instruction(op, type, printer.pointer(target), scope, *[word(_NONE)] * len(values), *values)
    if type.scalar.bits == 64:
        printer.require(Capability.Int64Atomics)
    elif type.scalar.is_float:
        printer.needs.extensions.add("shader_atomic_float")
    return f"{printer.local(atomic.original)} = {printer.type(atomic.original.type)}({call})"


def _variable_of(place: Expression) -> Expression:
    while isinstance(place, Member | Index | Swizzle):
        place = place.base
    return place


def _barrier(printer: Printer, barrier: s.Barrier) -> str:
    memory = (_SHARED if barrier.shared else _NONE) | (_BUFFERS | _IMAGES if barrier.device else _NONE)
    scope = Scope.Device if barrier.device else Scope.Workgroup if barrier.shared else Scope.Invocation
    operands = word(scope), word(memory and memory | _ACQUIRE_RELEASE)
    if barrier.waits:
        return printer.instruction(Op.ControlBarrier, VOID, word(Scope.Workgroup), *operands)
    return printer.instruction(Op.MemoryBarrier, VOID, *operands)


def _discard(printer: Printer, discard: s.Discard) -> str:
    printer.require(Capability.DemoteToHelperInvocation)
    return printer.instruction(Op.DemoteToHelperInvocation, VOID)


def _to_stream(printer: Printer, action: s.EmitVertex | s.EndStrip) -> str:
    emits = isinstance(action, s.EmitVertex)
    if action.stream is None:
        return printer.instruction(Op.EmitVertex if emits else Op.EndPrimitive, VOID)
    printer.require(Capability.GeometryStreams)
    return printer.instruction(Op.EmitStreamVertex if emits else Op.EndStreamPrimitive, VOID, word(action.stream))


def _print(printer: Printer, action: s.Print) -> str:
    return f"debugPrintfEXT({', '.join([action.format, *map(printer.text, action.arguments)])})"


PRINTERS: Printers = {
    s.Store: _store,
    s.StoreTexel: _store_texel,
    s.Invoke: lambda printer, invoke: printer.text(invoke.call),
    s.Atomic: _atomic,
    s.Barrier: _barrier,
    s.Discard: _discard,
    s.EmitVertex: _to_stream,
    s.EndStrip: _to_stream,
    s.Print: _print,
}
