"""Finds the place in a stage's source that causes a need.

An optimized module has no line numbers, and an error must not cost another compile. So the search uses the module's
variables where they show the cause. Otherwise it looks for the HLSL words that bring the need, in the code that the
entry point reaches.
"""

import re
from collections.abc import Iterator, Sequence

from cooker.devices.members import members_behind
from cooker.devices.needs import SUBGROUP_SIZE, Need
from cooker.model.header import Descriptor, Header
from cooker.spirv import culprits
from cooker.spirv.module import Module

_SHAPE = r"([1-4](x[1-4])?)?"
_HALF = rf"(half|float16_t|min16float){_SHAPE}"
_SHORT = rf"(u?int16_t|min16u?int){_SHAPE}|as(u?int|float)16"
_WAVES = r"Wave(Active|Prefix|MultiPrefix|ReadLane)\w+|WaveMatch|Quad(Read\w+|Any|All)"
# Each key is a pattern for the names of needs. Its value has patterns for the HLSL words that cause them, with the most
# reliable first.
_WORDS = {
    "shaderFloat64": (rf"(double|float64_t){_SHAPE}|asdouble|[\d.]+([eE][-+]?\d+)?[lL]",),
    "shaderInt64": (rf"u?int64_t{_SHAPE}",),
    "shaderFloat16": (_HALF, "dot2add"),
    "shaderInt16": (_SHORT,),
    r"shader\w+Atomic\w+": (r"Interlocked\w+(64|Float\w*)", r"Interlocked\w+"),
    "bufferDeviceAddress|VK_KHR_buffer_device_address": ("RawBufferLoad|RawBufferStore|BufferPointer",),
    ".*_BASIC_BIT": ("WaveIsFirstLane|WaveGetLane(Index|Count)", _WAVES),
    ".*_VOTE_BIT": ("WaveActive(AllTrue|AnyTrue|AllEqual(Bool)?)", "WaveMatch"),
    ".*_ARITHMETIC_BIT": (r"Wave(Active|Prefix|MultiPrefix)(Sum|Product|Min|Max|Bit\w+)|WaveMultiPrefixCountBits",),
    ".*_BALLOT_BIT": (
        r"WaveActiveBallot|Wave(Active|Prefix)CountBits|WaveReadLaneFirst|WaveMatch|WaveMulti\w+",
        _WAVES,
    ),
    ".*_SHUFFLE_BIT|subgroupBroadcastDynamicId": ("WaveReadLaneAt", "QuadReadLaneAt"),
    ".*_QUAD_BIT": (r"Quad(Read\w+|Any|All)",),
    "shaderSubgroupExtendedTypes": (r"Wave(Active|Prefix|MultiPrefix|Read|Match)\w*|QuadRead\w+",),
    f"subgroupSizeControl|{SUBGROUP_SIZE}|maxComputeWorkgroupSubgroups": ("(?i)WaveSize",),
    "rayQuery": ("RayQuery",),
    "rayTraversalPrimitiveCulling": (r"RAY_FLAG_SKIP_\w+",),
    r"computeDerivativeGroup\w+|VK_\w+_compute_shader_derivatives|meshAndTaskShaderDerivatives": (
        r"dd[xy](_\w+)?|fwidth|Sample(Bias|Cmp)?|CalculateLevelOfDetail\w*|Quad(Read\w+|Any|All)",
    ),
    "shaderDemoteToHelperInvocation|VK_EXT_shader_demote_to_helper_invocation": ("IsHelperLane", "discard|clip"),
    "shaderImageGatherExtended": ("Gather(Cmp)?(Red|Green|Blue|Alpha)", "Gather(Cmp)?"),
    "shaderResourceResidency": ("CheckAccessFullyMapped",),
    r"\w+NonUniformIndexing": ("NonUniformResourceIndex",),
    "fragmentShader(Pixel|Sample)Interlock": (r"RasterizerOrdered\w+",),
    "VK_KHR_shader_non_semantic_info": ("printf",),
    "sampleRateShading": (r"(?i)SV_SampleIndex|EvaluateAttribute\w+", "sample"),
    "shaderClipDistance": (r"(?i)SV_ClipDistance\d*",),
    "shaderCullDistance": (r"(?i)SV_CullDistance\d*",),
    "shaderDrawParameters": (r"(?i)SV_Start\w+Location|SV_(Vertex|Instance)ID",),
    r"multiview\w*": ("(?i)SV_ViewID",),
    "multiViewport|shaderOutputViewportIndex": ("(?i)SV_ViewportArrayIndex",),
    "shaderOutputLayer|VK_EXT_shader_viewport_index_layer": ("(?i)SV_(RenderTarget|Viewport)ArrayIndex",),
    "VK_EXT_shader_stencil_export": ("(?i)SV_StencilRef",),
    "VK_EXT_conservative_rasterization": ("(?i)SV_InnerCoverage",),
    "fragmentShaderBarycentric|VK_KHR_fragment_shader_barycentric": (r"(?i)SV_Barycentrics\d*|GetAttributeAtVertex",),
    r"\w+FragmentShadingRate\w*": ("(?i)SV_ShadingRate",),
    r"max\w+WorkGroup\w+": ("(?i)numthreads",),
    r"max\w+SharedMemorySize": ("groupshared",),
    r"maxGeometry(OutputVertices|TotalOutputComponents)": ("(?i)maxvertexcount",),
}
_IN_A_PIXEL_STAGE = {"geometryShader": ("(?i)SV_PrimitiveID|SV_RenderTargetArrayIndex",)}


def find_origin(need: Need, header: Header, spirv: bytes, code: str) -> tuple[str | None, int | None]:
    """Returns the cause of a need as the subject or else the token for a `Note`.

    If both are None, the message is reported at the entry point. `spirv` is the optimized module, which still has its
    names, and `code` has one token on each line.
    """
    if need.subject:
        return need.subject, None
    tokens = code.split("\n")
    if "Atomic" in need.name:
        for name in culprits.atomic_variables(Module(spirv), need.name):
            if (token := _atomic_on(name, tokens)) is not None:
                return None, token
    if subject := next(_resources(need.name, header, spirv), None):
        return subject, None
    table = _WORDS | _IN_A_PIXEL_STAGE if need.stage == "pixel" else _WORDS
    for words in (each for name, patterns in table.items() if re.fullmatch(name, need.name) for each in patterns):
        pattern = re.compile(words)
        if (token := next((at for at, each in enumerate(tokens) if pattern.fullmatch(each)), None)) is not None:
            return None, token
    return None, None


def _atomic_on(variable: str, tokens: Sequence[str]) -> int | None:
    """Returns the token of `Interlocked...(variable` or `variable.Interlocked...`, or else that of the declaration."""
    for at, token in enumerate(tokens):
        if token.startswith("Interlocked") and variable in (*tokens[at + 2 : at + 3], tokens[max(at - 2, 0)]):
            return at
    return tokens.index(variable) if variable in tokens else None


def _resources(need: str, header: Header, spirv: bytes) -> Iterator[str]:
    """Yields the resources, or their members, that cause the need."""
    descriptors = header.descriptors
    if need.endswith("WithoutFormat"):
        used = culprits.images_in(Module(spirv), writes="Write" in need)
        yield from (each.name for each in descriptors if _is_storage(each) and not each.format and each.name in used)
    elif need.endswith("ArrayDynamicIndexing"):
        indexed = culprits.indexed_arrays(Module(spirv))
        yield from (each.name for each in descriptors if each.name in indexed and _indexed_as(each) in need)
    elif need.endswith("StoresAndAtomics"):
        yield from (each.name for each in descriptors if each.writable)
    elif need in ("runtimeDescriptorArray", "VK_EXT_descriptor_indexing"):
        yield from (each.name for each in descriptors if not each.count)
    elif need == "imageCubeArray":
        yield from (each.name for each in descriptors if each.kind == "texture_cube" and each.arrayed)
    elif need == "accelerationStructure":
        yield from (each.name for each in descriptors if each.kind == "acceleration_structure")
    elif need == "shaderStorageImageMultisample":
        yield from (each.name for each in descriptors if each.multisampled and _is_storage(each))
    else:
        yield from members_behind(need, header)


def _is_storage(descriptor: Descriptor) -> bool:
    return descriptor.descriptor_type in ("storage_image", "storage_texel_buffer")


def _indexed_as(descriptor: Descriptor) -> str:
    """Returns the descriptor's type as the features for indexing spell it."""
    type = descriptor.descriptor_type.removesuffix("_dynamic")
    return "SampledImage" if type.endswith("sampler") else type.title().replace("_", "")
