"""Lays a vertex out in one interleaved buffer."""

import re
from collections.abc import Iterable

from msgspec import Struct

from cooker.model.header import Header, VertexAttribute

_ALIGNMENT = 4  # each attribute has this alignment, unless its components are wider


class Vertex(Struct, frozen=True):
    attributes: tuple[VertexAttribute, ...] = ()
    stride: int = 0


def interleave(rows: Iterable[tuple[str, int, str, bool]]) -> Vertex:
    """Returns a vertex that has these attributes one after another.

    Each row holds an attribute's semantic, its location, its format, and whether the stage reads it.
    """
    attributes, end, widest = [], 0, _ALIGNMENT
    for semantic, location, format, used in rows:
        sizes = [int(bits) // 8 for bits in re.findall(r"\d+", format)]
        alignment = max([_ALIGNMENT, *sizes])
        offset = end + -end % alignment
        attributes.append(
            VertexAttribute(semantic=semantic, location=location, format=format, offset=offset, used=used)
        )
        end, widest = offset + sum(sizes), max(widest, alignment)
    return Vertex(tuple(attributes), end + -end % widest)


def vertex_of(header: Header) -> Vertex:
    """Returns the vertex that the header of a vertex stage describes.

    A header from an earlier release lists only the stage's inputs, so the vertex is then made of those.
    """
    if header.vertex_attributes:
        return Vertex(header.vertex_attributes, header.vertex_stride)
    return interleave((each.semantic, each.location, each.format, True) for each in header.inputs)
