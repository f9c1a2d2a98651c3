"""Lowers the outputs of a mesh stage. Stores go straight to Vulkan's arrays, since any thread may write anywhere."""

from functools import partial

from cooker.base.notes import ShaderFault
from cooker.hlsl.lower.emitter import Emitter
from cooker.hlsl.lower.places import Direct, Place, Step
from cooker.hlsl.lower.types import lowered, scalar_of
from cooker.hlsl.lower.values import element, scalar_in
from cooker.hlsl.lower.views import Composite, Converted, Position, indexable, scattered
from cooker.hlsl.signature import Route
from cooker.hlsl.tree import types as hlsl
from cooker.hlsl.tree.symbols import Leaf, MeshOutput
from cooker.lowered.expressions import Expression, Swizzle
from cooker.lowered.types import Scalar, Vector
from cooker.model import causes


class _Written(Direct):
    def load(self) -> Expression:
        raise ShaderFault("a mesh stage cannot read its outputs: keep the value in a variable", self.out.at)

    def part(self, step: Step) -> Place:
        type, whole = self.expression.type, self.expression
        if type.size == 1 or isinstance(step(whole), Swizzle):
            return _Written(self.out, step(whole))
        # The y of a position is flipped later, so a computed index must become a branch.
        return Composite(self.out, type, lambda at: _Written(self.out, element(whole, at))).part(step)


def mesh_output(out: Emitter, output: MeshOutput) -> Place:
    assert isinstance(output.type, hlsl.Array)
    inner = output.type.element
    out.doubt(causes.MESH_OUTPUT, out.at)
    return indexable(out, lowered(output.type), lambda at: _Element(out, output, at).part(inner, ()))


class _Element:
    """One vertex or one primitive among the outputs of a mesh stage."""

    def __init__(self, out: Emitter, output: MeshOutput, position: Position) -> None:
        self._out, self._leaves, self._position = out, output.leaves, position

    def part(self, type: hlsl.Type, route: Route) -> Place:
        plain = lowered(type)
        if isinstance(type, hlsl.Struct):
            words = type.words
            return Composite(self._out, plain, lambda at: self.part(words[at].type, (*route, words[at])))
        if isinstance(type, hlsl.Array):
            inner = type.element
            return Composite(self._out, plain, lambda at: self.part(inner, (*route, at)))
        assert isinstance(type, hlsl.Numeric)
        scalar = scalar_of(type.scalar)
        if leaf := self._leaves.get(route):
            return self._leaf(leaf, scalar)
        if not isinstance(plain, Vector):
            return Composite(self._out, plain, lambda at: self.part(type.scalar.vector(type.columns), (*route, at)))
        places = [(*route, *divmod(at, type.columns)) if type.is_matrix else (*route, at) for at in range(type.size)]
        return scattered(self._out, plain, [self._cell(each, scalar) for each in places])

    def _cell(self, route: Route, scalar: Scalar) -> Place:
        """Returns the place of one scalar of a matrix. It lies in the register of its column or of its row."""
        if leaf := self._leaves.get(route):
            return self._leaf(leaf, scalar)
        assert isinstance(route[-1], int)
        return self._leaf(self._leaves[route[:-1]], scalar).part(partial(element, position=route[-1]))

    def _leaf(self, leaf: Leaf, scalar: Scalar) -> Place:
        whole = element(leaf.port, self._position)
        indices = leaf.slots or (None if leaf.component is None else [leaf.component])
        parts = [element(whole, each) for each in indices] if indices else [whole]
        places = [Converted(_Written(self._out, each), scalar, scalar_in(each)) for each in parts]
        return scattered(self._out, scalar.vector(len(places)), places)
