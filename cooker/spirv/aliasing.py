"""Copies the `out` and `inout` arguments that may alias other memory.

HLSL copies such arguments in and out, while DXC and Slang pass a pointer to the argument itself. The two differ only if
the callee can reach the same memory in another way, so only those arguments get a copy.
"""

from collections import Counter

from msgspec import Struct

from cooker.spirv.accesses import splice
from cooker.spirv.code import Code
from cooker.spirv.enums import Op, StorageClass
from cooker.spirv.module import Instruction, Module
from cooker.spirv.types import ARRAYS, number

_CHAINS = (Op.AccessChain, Op.InBoundsAccessChain, Op.CopyObject)
_ATOMICS = (*range(Op.AtomicLoad, Op.AtomicXor + 1), Op.AtomicFAddEXT, Op.AtomicFMinEXT, Op.AtomicFMaxEXT)
_OF_A_THREAD = (StorageClass.Function, StorageClass.Private)
_SHARED = (StorageClass.Workgroup, StorageClass.StorageBuffer, StorageClass.Uniform)
_OBJECT = ("param.this", "this")  # a method's object is passed by reference
_FIRST_ARGUMENT = 3


class _Function(Struct):
    first_block: Instruction | None = None
    parameters: list[Instruction] = []
    calls: list[Instruction] = []
    reached: set[int] = set()
    """The global variables that the function or its callees refer to."""
    written: set[int] = set()
    """The parameters and variables that the function or its callees may write through."""
    atomic: set[int] = set()
    """The written ones that an atomic operation works on. Such a parameter must stay a reference."""


def copy_aliased_arguments(code: Code) -> None:
    """Passes a copy of each argument that the callee could also reach in another way.

    Call it before the module's functions are inlined. After they are inlined, a pass must fix their storage classes.
    """
    if code.all(Op.FunctionCall):
        _Copier(code).run()


class _Copier:
    def __init__(self, code: Code) -> None:
        self._code, self._module = code, code.module
        self._functions: dict[int, _Function] = {}
        self._roots: dict[int, int] = {}
        self._pointers: dict[int, int] = {}
        self._before: dict[int, list[Instruction]] = {}
        self._after: dict[int, list[Instruction]] = {}
        self._copyable = _copyable_types(code.module)
        self._mutable = set(code.module.variables(StorageClass.Private, *_SHARED))

    def run(self) -> None:
        self._read_functions()
        for function in self._callees_first():
            for call in function.calls:
                self._visit(function, call)
        splice(self._module, self._before, self._after)

    def _root(self, pointer: int) -> int:
        return self._roots.get(pointer, pointer)

    def _read_functions(self) -> None:
        function = _Function()
        for each in self._module.body:
            op, operands = each.op, each.operands
            if op in _CHAINS or op == Op.Load:
                if op != Op.Load:
                    self._roots[operands[1]] = self._root(operands[2])
                function.reached.update(self._mutable.intersection(operands[2:3]))
            elif op == Op.Store or op in _ATOMICS:
                target = self._root(operands[0 if op in (Op.Store, Op.AtomicStore) else 2])
                function.written.add(target)
                function.reached.update(self._mutable.intersection((target, operands[1])))
                if op != Op.Store:
                    function.atomic.add(target)
            elif op == Op.ExtInst:  # a function such as Modf writes through its last operand
                function.written.add(self._root(operands[-1]))
            elif op == Op.FunctionCall:
                function.calls.append(each)
                function.reached.update(self._mutable.intersection(operands[_FIRST_ARGUMENT:]))
            elif op == Op.Function:
                function = self._functions[operands[1]] = _Function()
            elif op == Op.FunctionParameter:
                function.parameters.append(each)
            elif op == Op.Label and not function.first_block:
                function.first_block = each

    def _callees_first(self) -> list[_Function]:
        ordered, seen = list[_Function](), set[int]()
        waiting = [(each, False) for each in self._functions]
        while waiting:
            name, is_ready = waiting.pop()
            if is_ready:
                ordered.append(self._functions[name])
            elif name not in seen and name in self._functions:
                seen.add(name)
                waiting += [(name, True), *((call.operands[2], False) for call in self._functions[name].calls)]
        return ordered

    def _visit(self, caller: _Function, call: Instruction) -> None:
        callee = self._functions.get(call.operands[2], _Function())
        roots = [self._root(each) for each in call.operands[_FIRST_ARGUMENT:]]
        counts = Counter(roots)
        caller.reached |= callee.reached
        for at, (root, parameter) in enumerate(zip(roots, callee.parameters, strict=False), _FIRST_ARGUMENT):
            name = parameter.operands[1]
            if name in callee.written:
                caller.written.add(root)
            if name in callee.atomic:
                caller.atomic.add(root)
            elif self._can_copy(call.operands[at], parameter) and (counts[root] > 1 or self._reaches(callee, root)):
                self._copy(caller, call, at, is_written=name in callee.written)

    def _reaches(self, callee: _Function, root: int) -> bool:
        """Returns whether the callee may reach the variable `root` as a global.

        A method's object, or a buffer that a variable holds, may be any global.
        """
        is_unknown = self._module.name(root) in _OBJECT or self._code.results[root].op == Op.Load
        return bool(callee.reached) if is_unknown else root in callee.reached

    def _can_copy(self, argument: int, parameter: Instruction) -> bool:
        module = self._module
        parameter_type, argument_type = module[parameter.operands[0]], module[self._code.type_of(argument)]
        if parameter_type.op != Op.TypePointer or module.name(parameter.operands[1]) in _OBJECT:
            return False
        _, storage, pointee = argument_type.operands
        if parameter_type.operands[2] != pointee or pointee not in self._copyable:
            return False
        # As in Direct3D, a struct or an array that other threads can see is passed by reference.
        return storage in _OF_A_THREAD or (storage in _SHARED and bool(number(module, pointee)))

    def _copy(self, caller: _Function, call: Instruction, at: int, is_written: bool) -> None:
        module, argument = self._module, call.operands[at]
        pointee = self._code.pointee(argument)
        if pointee not in self._pointers:
            self._pointers[pointee] = module.intern(Op.TypePointer, StorageClass.Function, pointee)
        call.operands[at] = copy = module.new_id()
        variable = Instruction(Op.Variable, [self._pointers[pointee], copy, StorageClass.Function])
        self._after.setdefault(id(caller.first_block), []).append(variable)

        def moved(source: int, target: int) -> list[Instruction]:
            value = module.new_id()
            return [Instruction(Op.Load, [pointee, value, source]), Instruction(Op.Store, [target, value])]

        self._before.setdefault(id(call), []).extend(moved(argument, copy))
        if is_written:
            self._after.setdefault(id(call), []).extend(moved(copy, argument))


def _copyable_types(module: Module) -> set[int]:
    """Returns the numeric types, and the structs and arrays that hold no ray query and no array without a length."""
    fixed = set[int]()
    copyable = set[int]()
    for each in module.globals:
        if each.op in (Op.TypeRayQueryKHR, Op.TypeRuntimeArray):
            fixed.add(each.operands[0])
        elif each.op in (Op.TypeStruct, *ARRAYS):
            (copyable if fixed.isdisjoint(each.operands[1:]) else fixed).add(each.operands[0])
        elif Op.TypeBool <= each.op <= Op.TypeMatrix:
            copyable.add(each.operands[0])
    return copyable
