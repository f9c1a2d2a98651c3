"""What goes into a bundle, with digests in place of the blobs."""

from collections.abc import Callable
from functools import cache

from msgspec import Struct

from cooker.bundle.format import NO_BLOB
from cooker.bundle.reader import Shader
from cooker.model.axes import Axis, Row
from cooker.model.constants import SpecializedAxis


class Product(Struct, frozen=True, array_like=True):
    """The digests of a stage's two blobs."""

    module: bytes
    header: bytes


class ShaderTable(Struct, frozen=True):
    """One shader of a bundle.

    In a patch, a table without stages removes the shader, and a row without products removes the permutation.
    """

    name: str
    stages: tuple[str, ...]
    axes: tuple[Axis, ...]
    permutations: dict[Row, tuple[Product, ...]]
    pipelines: dict[Row, bytes] = {}
    specialized: tuple[SpecializedAxis, ...] = ()


class RowUse(Struct, frozen=True, array_like=True):
    shader: str
    row: Row
    key: bytes


def table_of(shader: Shader, keep: Callable[[bytes], bytes]) -> ShaderTable:
    """Returns a shader of one file in the form to write it again. `keep` takes each blob, and returns its digest."""
    kept = cache(lambda index: keep(shader._stack.read(index)))
    permutations, pipelines = {}, {}
    for each in shader._table:
        permutations[each.row] = tuple(map(Product, map(kept, each.blobs[::2]), map(kept, each.blobs[1::2])))
        if each.pipeline != NO_BLOB:
            pipelines[each.row] = kept(each.pipeline)
    return ShaderTable(shader.name, shader.stages, shader.axes, permutations, pipelines, shader._table.specialized)
