"""Bundle files that lie over each other and read as one. A single bundle is a stack of one."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate

from msgspec import DecodeError, msgpack

from cooker.base.errors import BundleError
from cooker.base.paths import shown
from cooker.bundle import format as fmt
from cooker.bundle.layer import Blob, Layer
from cooker.bundle.tables import Table, overlay, stored_table


class Stack:
    """Reads layers as one bundle.

    Blobs are numbered through all layers, from the lowest up. That is how a patch refers to the blobs of its base.
    """

    def __init__(self, layers: Sequence[Layer]) -> None:
        for height, layer in enumerate(layers):
            _check_base(layer, layers[:height])
        self.layers, self.path, self.size = layers, layers[-1].path, sum(each.size for each in layers)
        self._first_blobs = [0, *accumulate(each.blob_count for each in layers)]
        # A patch is a whole cook, so the packs beneath it add no uses and do not make it incomplete.
        self._last_patch = max((height for height, layer in enumerate(layers) if layer.beneath), default=0)
        self.is_incomplete = any(each.is_incomplete for each in layers[self._last_patch :])
        self._merged: dict[str, Table] = {}

    @property
    def blob_count(self) -> int:
        return int(self._first_blobs[-1])

    def blob(self, index: int) -> Blob:
        height = min(bisect_right(self._first_blobs, index), len(self.layers)) - 1
        return self.layers[height].blob(index - self._first_blobs[height])

    def read(self, index: int) -> bytes:
        blob = self.blob(index)
        return blob.layer.read(blob)

    def damaged(self, index: int, how: str) -> BundleError:
        """Returns an error for the file that holds this blob."""
        return self.blob(index).layer.damaged(how)

    def shader_count(self) -> int:
        return int(self.layers[0].shader_count) if len(self.layers) == 1 else len(self._versions)

    def names(self) -> Iterator[str]:
        if len(self.layers) > 1:
            return iter(self._versions)
        return (self.layers[0].describe(index).name for index in range(self.shader_count()))

    def table(self, name: str) -> Table | None:
        if len(self.layers) == 1:
            description = _find(self.layers[0], name)
            return stored_table(self.layers[0], description, 0) if description else None
        if name in self._versions and name not in self._merged:
            (height, description), *later = self._versions[name]
            table = self._stored(height, description)
            for height, description in later:
                table = overlay(table, self._stored(height, description), bool(self.layers[height].beneath))
            self._merged[name] = table
        return self._merged.get(name)

    def uses(self) -> Iterator[fmt.StoredUse]:
        for height in range(self._last_patch, len(self.layers)):
            for page in self.layers[height].use_pages():
                try:
                    uses = msgpack.decode(self.read(page + self._shift(height)), type=fmt.UsePage).uses
                except (DecodeError, UnicodeError, RecursionError) as error:
                    raise self.layers[height].damaged(f"its uses do not decode: {error}") from error
                yield from uses

    @cached_property
    def _versions(self) -> dict[str, list[tuple[int, fmt.Description]]]:
        """Maps the shaders' names, sorted, to the height of each layer that has the shader and its description."""
        versions: dict[str, list[tuple[int, fmt.Description]]] = {}
        for height, layer in enumerate(self.layers):
            for description in map(layer.describe, range(layer.shader_count)):
                versions.setdefault(description.name, []).append((height, description))
                if not description.stages:
                    del versions[description.name]
        return dict(sorted(versions.items()))

    def _stored(self, height: int, description: fmt.Description) -> Table:
        return stored_table(self.layers[height], description, self._shift(height))

    def _shift(self, height: int) -> int:
        return 0 if self.layers[height].beneath else int(self._first_blobs[height])


def _find(layer: Layer, name: str) -> fmt.Description | None:
    index = bisect_left(range(layer.shader_count), name, key=lambda index: layer.describe(index).name)
    return description if index < layer.shader_count and (description := layer.describe(index)).name == name else None


def _check_base(patch: Layer, below: Sequence[Layer]) -> None:
    wanted = patch.beneath
    if not wanted or wanted == [each.identity for each in below]:
        return
    if below:
        for layer in (*below, patch):
            layer.check_every_byte()  # damage to an identity must not pass for another release
    if stranger := next((each for each in below if each.identity not in wanted), None):
        why = f"it was not made for {shown(stranger.path)}, which lies beneath it"
    elif len(below) > len(wanted):
        why = "a pack lies beneath it twice"
    elif len(below) == len(wanted):
        why = "the packs beneath it are in the wrong order"
    elif len(wanted) == 1:
        why = f"its base must come before it, as in BASE.bundle+{patch.path.name}, or in a list in Python"
    else:
        why = f"its base and the earlier patches must come before it: {len(wanted)} packs, not {len(below)}"
    raise BundleError(f"this is a patch, and {why}", patch.path)
