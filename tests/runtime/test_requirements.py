"""A header's `requires` is enough for the validation layer, which gets a device with nothing else, and no more."""

import pytest
from msgspec.structs import replace

from support.forged import with_header
from support.project import REPOSITORY
from support.tools import need, need_plugin, run

COMPUTE = "RWStructuredBuffer<{0}> Out; {1} [numthreads(1, 1, 1)] void CS(uint i : SV_GroupIndex) {{ {2} }}"
SPIRV = """
OpCapability Shader
{capabilities}
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "CS" {interface}
{mode}
OpDecorate %block Block
OpMemberDecorate %block 0 Offset 0
OpDecorate %buffer DescriptorSet 0
OpDecorate %buffer Binding 0
%void = OpTypeVoid
%function = OpTypeFunction %void
%uint = OpTypeInt 32 0
%uint2 = OpTypeVector %uint 2
%float = OpTypeFloat 32
%zero = OpConstant %uint 0
%one = OpConstant %uint 1
%three = OpConstant %uint 3
%half = OpConstant %float 0.5
%block = OpTypeStruct %float
%to_block = OpTypePointer StorageBuffer %block
%to_member = OpTypePointer StorageBuffer %float
%to_shared = OpTypePointer Workgroup %float
%buffer = OpVariable %to_block StorageBuffer
%shared = OpVariable %to_shared Workgroup
%main = OpFunction %void None %function
%start = OpLabel
%member = OpAccessChain %to_member %buffer %zero
{code}
OpStore %member %value
OpReturn
OpFunctionEnd
"""
FLOAT_ADD = 'OpCapability AtomicFloat32AddEXT\nOpExtension "SPV_EXT_shader_atomic_float_add"'
CLOCK = 'OpCapability ShaderClockKHR\nOpExtension "SPV_KHR_shader_clock"'
READ_CLOCK = "%t = OpReadClockKHR %uint2 %{}\n%low = OpCompositeExtract %uint %t 0\n%value = OpConvertUToF %float %low"


def assert_requires_exactly(project, gpu, expected, **settings):
    assert set(project.header(**settings).requires) == set(expected.split())
    assert gpu.check(project.bundle)[-1] == "1 pipelines, 0 errors, 0 skipped"


@pytest.mark.parametrize(
    ("element", "declarations", "code", "expected"),
    [
        (
            "uint64_t",
            "",
            "Out[i] = WaveActiveSum(Out[i]);",
            "shaderInt64 shaderSubgroupExtendedTypes VK_SUBGROUP_FEATURE_ARITHMETIC_BIT",
        ),
        ("uint64_t", "", "InterlockedAdd(Out[0], i);", "shaderInt64 shaderBufferInt64Atomics"),
        (
            "uint64_t",
            "groupshared uint64_t Sum;",
            "InterlockedAdd(Sum, i); Out[i] = Sum;",
            "shaderInt64 shaderSharedInt64Atomics",
        ),
        ("float", "cbuffer Draw { half h; };", "Out[i] = h;", "storagePushConstant16 shaderFloat16"),
        ("float", '[[vk::image_format("rg16f")]] RWTexture2D<float2> T;', "T[i.xx] = Out[i];", ""),
    ],
    ids=["wave of 64 bits", "buffer atomics", "shared atomics", "remapped cbuffer", "extended format"],
)
def test_hlsl(project, modern_gpu, element, declarations, code, expected):
    need_plugin("dxc")
    project.add(COMPUTE.format(element, declarations, code))
    assert_requires_exactly(project, modern_gpu, expected, compiler="dxc-16bit", remap={"push_constants": "Draw"})


@pytest.mark.parametrize(("vulkan", "more"), [("1.1", "uniformAndStorageBuffer16BitAccess"), ("1.2", "")])
def test_halves_in_a_storage_buffer(project, modern_gpu, vulkan, more):
    """Before 1.2 it is in the storage class of uniform buffers, which the validation layer goes by."""
    need_plugin("dxc")
    project.add(COMPUTE.format("half", "", "Out[i] *= 3;"))
    expected = f"shaderFloat16 storageBuffer16BitAccess {more}"
    assert_requires_exactly(project, modern_gpu, expected, compiler="dxc-16bit", vulkan=vulkan)


@pytest.mark.parametrize(
    ("capabilities", "code", "expected"),
    [
        (FLOAT_ADD, "%value = OpAtomicFAddEXT %float %member %one %zero %half", "shaderBufferFloat32AtomicAdd"),
        (FLOAT_ADD, "%value = OpAtomicFAddEXT %float %shared %one %zero %half", "shaderSharedFloat32AtomicAdd"),
        ("", "%value = OpAtomicExchange %float %shared %one %zero %half", "shaderSharedFloat32Atomics"),
        (CLOCK, READ_CLOCK.format("one"), "shaderDeviceClock"),
        (CLOCK, READ_CLOCK.format("three"), "shaderSubgroupClock"),
        ("", "%value = OpLoad %float %shared", "maintenance4"),
    ],
    ids=lambda each: each if each.isidentifier() else "",
)
def test_ready_made_spirv(project, modern_gpu, capabilities, code, expected):
    vulkan = "1.3" if expected == "maintenance4" else "1.2"
    mode = "OpExecutionMode %main LocalSize 1 1 1"
    if expected == "maintenance4":
        mode = "OpExecutionModeId %main LocalSizeId %one %one %one"
    text = project.write(
        "a.txt", SPIRV.format(capabilities=capabilities, interface="%buffer %shared", mode=mode, code=code)
    )
    run(need("spirv-as"), "--target-env", f"vulkan{vulkan}", text, "-o", project.src / "main.spv")
    project.manifest(main={"source": "main.spv", "stages": {"compute": "CS"}})
    assert_requires_exactly(project, modern_gpu, expected, vulkan=vulkan)


@pytest.mark.parametrize(
    ("vulkan", "expected"),
    [("1.2", "shaderStorageImageReadWithoutFormat shaderStorageImageWriteWithoutFormat"), ("1.3", "")],
)
def test_a_version_can_cover_a_feature(project, modern_gpu, vulkan, expected):
    project.add(COMPUTE.format("float", "RWTexture2D<float4> T;", "T[i.xx] += Out[i];"))
    assert_requires_exactly(project, modern_gpu, expected, vulkan=vulkan)


def test_each_capability_goes_by_a_name_that_a_device_has(project):
    need_plugin("dxc")
    project.add(COMPUTE.format("float", "", "Out[i] = ddx(Out[i]);").replace("(1, 1, 1)", "(2, 2, 1)"))
    extension, feature = project.header(compiler="dxc").requires
    assert extension in ("VK_NV_compute_shader_derivatives", "VK_KHR_compute_shader_derivatives")  # DXC 1.8, and 1.9
    assert feature == "computeDerivativeGroupQuads"


def test_a_header_that_requires_too_little_is_an_error(project, gpu):
    project.add(COMPUTE.format("double", "", "Out[i] *= 3;"))
    bundle = with_header(project, lambda old: replace(old, requires=()))
    assert gpu.check(bundle, ok=1)[-1] == "1 pipelines, 1 errors, 0 skipped"


def test_groupshared_memory_is_held_against_the_limit(project, gpu):
    source = COMPUTE.format("float", "groupshared float3 Tile[N];", "Tile[i] = i; Out[i] = Tile[Out[0]].x;")
    project.add(source, permutations={"N": [1365, 1366, 100_000]})
    [warning] = project.cook().diagnostics
    assert "needs maxComputeSharedMemorySize to be 1200000, and Vulkan guarantees only 16384" in warning.message
    assert [each.rpartition(": ")[2] for each in warning.conditions] == ["N=100000", "N=1366"]
    assert gpu.check(project.bundle)[-2:] == [
        "skipped: main N=100000: the device lacks maxComputeSharedMemorySize",
        "2 pipelines, 0 errors, 1 skipped",
    ]
    assert project.cook(limits={"maxComputeSharedMemorySize": 1_200_000}).diagnostics == []


@pytest.mark.parametrize(
    ("source", "limit"),
    [
        ("[numthreads(1, 1, 65)] void CS() {}", "maxComputeWorkGroupSizeZ"),
        (
            "struct V { float4 p : SV_Position, c : COLOR; };\n"
            "[maxvertexcount(129)] void GS(point V v[1], inout PointStream<V> s) { s.Append(v[0]); }",
            "maxGeometryTotalOutputComponents",
        ),
        ("[numthreads(16, 16, 1)] void CS() {}", "maxComputeWorkGroupInvocations"),
        ("float4 VS(float4 p[17] : P) : SV_Position { return p[16]; }", "maxVertexInputAttributes"),
        (
            "RWBuffer<float> A[4]; float4 PS() : SV_Target { A[3][0] = 1; return 1; }",
            "maxFragmentCombinedOutputResources",
        ),
    ],
    ids=lambda each: each if each.isidentifier() else "",
)
def test_other_limits(project, source, limit):
    project.add(source)
    [warning] = project.cook().diagnostics
    assert f"needs {limit} to be" in warning.message


ATTRIBUTES = r"""
#include <stdio.h>
#include "cooker_vulkan.h"
int main(void)
{
    CookerVarying inputs[] = {{.format = "R32_SFLOAT"}, {.format = "R64_SFLOAT"}, {.format = "R16_UINT"}};
    CookerStage stage = {.kind = COOKER_STAGE_VERTEX, .header = {.input_count = 3, .inputs = inputs}};
    CookerStageSet set = {.stage_count = 1, .stages = {stage}};
    VkVertexInputAttributeDescription attributes[3];
    uint32_t stride;
    cooker_vk_vertex_attributes(&set, attributes, 3, &stride);
    printf("%u %u %u %u", attributes[0].offset, attributes[1].offset, attributes[2].offset, stride);
}
"""


def test_64_bit_attributes_are_aligned(tmp_path, runtime, gpu):
    (tmp_path / "main.c").write_text(ATTRIBUTES)
    libraries = ["-L", runtime, "-lcooker_vulkan", "-lcooker", "-lzstd", "-lvulkan"]
    run(need("cc"), "-I", REPOSITORY / "runtime", tmp_path / "main.c", *libraries, "-o", tmp_path / "main")
    assert run(tmp_path / "main").stdout == "0 8 16 24"
