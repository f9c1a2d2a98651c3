"""Bundles with headers that the cooker did not write."""

from msgspec import msgpack

from cooker.base.digests import digest
from cooker.bundle.contents import Product, ShaderTable
from cooker.bundle.writer import write_bundle


def with_header(project, change):
    """Cooks `main`, and changes its last stage's header."""
    stages = project.stages()
    *headers, last = (stage.header for stage in stages.values())
    encoded = map(msgpack.encode, [*headers, change(last)])
    pairs = [(stage.spirv, header) for stage, header in zip(stages.values(), encoded, strict=True)]
    table = ShaderTable("main", tuple(stages), (), {(): tuple(Product(*map(digest, pair)) for pair in pairs)})
    blobs = {digest(blob): blob for pair in pairs for blob in pair}
    (project.root / "forged.bundle").write_bytes(write_bundle([table], blobs.get, "fast"))
    return project.root / "forged.bundle"
