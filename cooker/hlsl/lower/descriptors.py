"""Turns a resource that the source treats as a value into uses of the globals that it may stand for."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from cooker.base.digests import digest
from cooker.base.notes import ShaderFault
from cooker.hlsl.lower.emitter import Emitter
from cooker.hlsl.lower.globals import buffer_of, counter_of, image_of, query_of, sampler_of, scene_of, view_of
from cooker.hlsl.lower.types import HANDLE
from cooker.hlsl.lower.values import cast, construct, swizzle, uint
from cooker.hlsl.memory import remembered
from cooker.hlsl.tree import types as hlsl
from cooker.hlsl.tree.symbols import Placement, Variable
from cooker.lowered.expressions import Contents, Expression, Use
from cooker.lowered.resources import Buffer, Image, RayQuery, Sampler, Scene
from cooker.lowered.statements import Break, Case, Switch
from cooker.lowered.types import UINT, Scalar
from cooker.model import causes

# One use may stand for this many resources, or for this many pairs of a texture and a sampler.
MAX_CANDIDATES = 4096


class Descriptor(NamedTuple):
    """A global resource, or an element of a global array of them."""

    variable: Variable
    position: Expression | None
    is_in_words: bool = False
    """Whether a structured buffer holds its floats as uints."""

    def image(self) -> Use[Image]:
        return Use(image_of(self.variable), self.position)

    def sampler(self) -> Use[Sampler]:
        return Use(sampler_of(self.variable), self.position)

    def buffer(self) -> Use[Buffer]:
        return Use(buffer_of(self.variable, self.is_in_words), self.position)

    def contents(self) -> Contents:
        buffer = self.buffer()
        return Contents(buffer.resource.contents, buffer)

    def view(self, scalar: Scalar) -> Contents:
        """Returns a byte address buffer as an array of these scalars."""
        view = view_of(self.variable, scalar)
        return Contents(view.contents, Use(view, self.position))

    def scene(self) -> Use[Scene]:
        return Use(scene_of(self.variable), self.position)

    def query(self) -> Use[RayQuery]:
        return Use(query_of(self.variable))

    def counter(self) -> Contents:
        counter = counter_of(self.variable)
        return Contents(counter.contents, Use(counter, self.position))


def handle(variable: Variable, position: Expression) -> Expression:
    return construct(HANDLE, [uint(_tag(variable)), cast(UINT, position)])


class Choice:
    """The descriptors that a handle may stand for. Later side effects do not change which one is chosen."""

    def __init__(
        self,
        out: Emitter,
        type: hlsl.Type,
        held: Expression,
        candidates: Iterable[Variable],
        is_in_words: Callable[[Variable], bool],
    ) -> None:
        variables = sorted(candidates, key=lambda each: each.path)
        if not variables:
            out.doubt(causes.UNSET_RESOURCE)
            variables = [_unset(type)]
        if len({_tag(each) for each in variables}) < len(variables):
            names = ", ".join(f"'{each.name}'" for each in variables)
            raise ShaderFault(
                f"this variable may hold any of {names}, and two of those names have the same hash: rename one", out.at
            )
        self._out, self._held = out, out.copy(held) if len(variables) > 1 else held
        arrays = [each for each in variables if isinstance(each.type, hlsl.Array)]
        position = out.copy(swizzle(self._held, [1])) if arrays else None
        self.descriptors = [
            Descriptor(each, position if each in arrays else None, is_in_words(each)) for each in variables
        ]
        self.only = self.descriptors[0] if len(variables) == 1 else None
        check_count(len(variables), out.at)

    def visit(self, action: Callable[[Descriptor], None]) -> None:
        """Emits the action for the descriptor that the handle stands for."""
        if self.only:
            action(self.only)
            return
        out, cases = self._out, []
        for descriptor in self.descriptors:
            with out.nested() as body:
                action(descriptor)
            label = None if descriptor is self.descriptors[-1] else _tag(descriptor.variable)
            cases.append(Case(label, [*body, Break(out.at)]))
        out.block.append(Switch(out.at, swizzle(self._held, [0]), cases))

    def read(self, make: Callable[[Descriptor], Expression], takes_derivatives: bool = False) -> Expression:
        """Returns what `make` gives for the descriptor that the handle stands for.

        A derivative is undefined in a branch that neighbouring pixels do not take. So a read that takes one is made for
        each candidate before the branch, except in an array, where the index may not suit the other candidates.
        """
        if self.only:
            return make(self.only)
        out = self._out
        made = {
            each.variable: out.copy(make(each)) for each in self.descriptors if takes_derivatives and not each.position
        }
        with out.nested():
            type = make(self.descriptors[0]).type
        result = out.temporary(type)
        self.visit(lambda each: out.store(result, made.get(each.variable) or make(each)))
        return result


def check_count(count: int, at: int) -> None:
    if count > MAX_CANDIDATES:
        raise ShaderFault(f"this code chooses among more than {MAX_CANDIDATES:,} resources: put them in an array", at)


@remembered
def _tag(variable: Variable) -> int:
    return int.from_bytes(digest("\0".join(variable.path).encode())[:4], "little")


@remembered
def _unset(type: hlsl.Type) -> Variable:
    """Returns a stand-in for a resource that was never assigned.

    To use it is an error, unless the optimizer removes the use.
    """
    name, placement = causes.UNSET_RESOURCE, Placement(input_attachment_index=0)
    return Variable(name=name, at=0, path=("", name, type.name), type=type, storage="resource", placement=placement)
