"""Shader stages, and which of them make a pipeline together."""

from collections.abc import Collection

GRAPHICS = ("vertex", "hull", "domain", "geometry", "pixel")
MESH = ("amplification", "mesh", "pixel")
RAY_TRACING = ("raygen", "miss", "closesthit", "anyhit", "intersection", "callable")
CLASSIC = (*GRAPHICS, "compute")

IN_PIPELINE_ORDER = (*GRAPHICS[:-1], *MESH, "compute", *RAY_TRACING)

# The `per_stage` layout. Mesh takes the place of vertex, and amplification that of geometry.
DESCRIPTOR_SET = {
    **{"vertex": 0, "pixel": 1, "geometry": 2, "hull": 3, "domain": 4, "compute": 0, "mesh": 0, "amplification": 2},
    **{stage: number for number, stage in enumerate(RAY_TRACING)},
}


def last_before_rasterizer(stages: Collection[str]) -> str | None:
    # A lone hull stage, or a vertex stage in front of one, still waits for its domain stage.
    last = next((stage for stage in ("mesh", "geometry", "domain", "hull", "vertex") if stage in stages), None)
    return None if last == "hull" else last


def share_a_pipeline(stages: Collection[str]) -> bool:
    return any(set(stages) <= set(kind) for kind in (GRAPHICS, MESH, RAY_TRACING, ("compute",)))
