"""Lists the shader stages, and says which of them can form a pipeline together."""

from collections.abc import Collection

GRAPHICS = ("vertex", "hull", "domain", "geometry", "pixel")
MESH = ("amplification", "mesh", "pixel")
RAY_TRACING = ("raygen", "miss", "closesthit", "anyhit", "intersection", "callable")
IN_GROUPS = ("compute", "amplification", "mesh")  # these stages run in groups of threads
CLASSIC = (*GRAPHICS, "compute")

IN_PIPELINE_ORDER = (*GRAPHICS[:-1], *MESH, "compute", *RAY_TRACING)

# This is each stage's set in the `per_stage` layout. Mesh takes the set of vertex, and amplification that of geometry.
DESCRIPTOR_SET = {
    **{"vertex": 0, "pixel": 1, "geometry": 2, "hull": 3, "domain": 4, "compute": 0, "mesh": 0, "amplification": 2},
    **{stage: number for number, stage in enumerate(RAY_TRACING)},
}


MAX_IN_A_PIPELINE = 64
# This is each stage's bit in VkShaderStageFlagBits.
BITS = {
    stage: 1 << bit
    for bit, stage in enumerate(
        (*CLASSIC, "amplification", "mesh", "raygen", "anyhit", "closesthit", "miss", "intersection", "callable")
    )
}


def kind_of(label: str) -> str:
    """Returns the kind of stage that a label names, such as `miss` for `miss:Sky`.

    A label has the part after the colon if its pipeline has several stages of one kind.
    """
    return label.partition(":")[0]


def in_order(stages: Collection[str]) -> tuple[str, ...]:
    return tuple(stage for stage in IN_PIPELINE_ORDER if stage in stages)


def last_before_rasterizer(stages: Collection[str]) -> str | None:
    # A lone hull stage, or a vertex stage in front of one, still waits for its domain stage.
    last = next((stage for stage in ("mesh", "geometry", "domain", "hull", "vertex") if stage in stages), None)
    return None if last == "hull" else last


def share_a_pipeline(stages: Collection[str]) -> bool:
    return any(set(stages) <= set(kind) for kind in (GRAPHICS, MESH, RAY_TRACING, ("compute",)))
