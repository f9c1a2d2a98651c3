"""With the profile that vulkaninfo writes of a driver, a cook keeps exactly the pipelines that the driver creates."""

import re
import shutil

import pytest

import cooker
from support.tools import need, run

COMPUTE = """
RWStructuredBuffer<float> Out;
{declarations}
[numthreads({threads})] void CS(uint i : SV_GroupIndex) {{ Out[9] = i; {code} }}
"""
IN_COMPUTE = {
    "doubles": ("", "double d = Out[0]; Out[1] = d * d * d;"),
    "halves": ("RWStructuredBuffer<float16_t> H;", "H[i] *= H[0];"),
    "wide atomics": ("RWStructuredBuffer<uint64_t> W;", "InterlockedAdd(W[0], i);"),
    "wide texels": ("RWTexture2D<uint64_t> W;", "InterlockedAdd(W[i.xx], i);"),
    "texel atomics": ("RWBuffer<uint> W;", "InterlockedAdd(W[i], i);"),
    "formatless": ("RWTexture2D<float4> T;", "T[i.xx] += 1;"),
    "computed index": ("Texture2D T[4];", "Out[0] = T[i].Load(0).x;"),
    "non-uniform index": ("Texture2D T[4];", "Out[0] = T[NonUniformResourceIndex(i)].Load(0).x;"),
    "shuffle": ("", "Out[0] = WaveReadLaneAt(Out[i], i ^ 1);"),
    "residency": ("Texture2D T;", "uint s; Out[0] = T.Load(0, 0, s).x + CheckAccessFullyMapped(s);"),
    "tight stride": ("StructuredBuffer<float3> V;", "Out[0] = V[i].x;"),
}
# Each has an axis N, whose values lie on both sides of what a lavapipe allows.
SIZED = {
    "threads": ("", "", "N, 2, 1", [64, 512, 1024]),
    "shared": ("groupshared float S[N];", "S[i] = Out[0]; Out[1] = S[Out[2]];", "1, 1, 1", [8192, 8193]),
    "cbuffer": ("cbuffer C { float4 c[N]; };", "Out[0] = c[i].x;", "1, 1, 1", [4096, 4097]),
    "pushed": ("struct P { float4 v[N]; }; [[vk::push_constant]] P p;", "Out[0] = p.v[i].x;", "1, 1, 1", [8, 16, 17]),
    "sets": ("[[vk::binding(0, N)]] Texture2D T;", "Out[0] = T.Load(0).x;", "1, 1, 1", [7, 8]),
}
OTHERS = {
    "wave size": ("compute", "[WaveSize(N)] [numthreads(64, 1, 1)] void Main() {}", [4, 8, 16, 64]),
    "waves in vertices": ("vertex", "float4 Main(float4 p : P) : SV_Position { return WaveActiveSum(p) + N; }", [0]),
    "waves in pixels": ("pixel", "float4 Main(float4 p : P) : SV_Target { return WaveActiveSum(p) + N; }", [0]),
    "stencil": ("pixel", "uint Main() : SV_StencilRef { return N; }", [0]),
    "barycentrics": ("pixel", "float3 Main(float3 b : SV_Barycentrics) : SV_Target { return b + N; }", [0]),
    "rate": ("pixel", "float Main(uint r : SV_ShadingRate) : SV_Target { return r + N; }", [0]),
    "ordered": ("pixel", "RasterizerOrderedTexture2D<uint> T; void Main() { T[(uint2)0] += N; }", [1]),
    "layer": ("vertex", "float4 Main(out uint l : SV_RenderTargetArrayIndex) : SV_Position { l = N; return 1; }", [0]),
    "attributes": ("vertex", "float4 Main(float4 p[N] : P) : SV_Position { return p[N - 1]; }", [32, 33]),
}


def add_corpus(project):
    shaders = {}

    def add(name, stage, entry, source, values=None, **keys):
        project.write(f"corpus/{name}.hlsl", source)
        axes = {"permutations": {"N": values}} if values else {}
        shaders[name] = {"source": f"{name}.hlsl", "stages": {stage: entry}, "native_16bit": True} | axes | keys

    for name, (declarations, code) in IN_COMPUTE.items():
        add(name, "compute", "CS", COMPUTE.format(declarations=declarations, code=code, threads="1, 1, 1"))
    for name, (declarations, code, threads, values) in SIZED.items():
        source = COMPUTE.format(declarations=declarations, code=code, threads=threads)
        add(name, "compute", "CS", source, values, layout="per_space")
    for name, (stage, source, values) in OTHERS.items():
        add(name, stage, "Main", source, values)
    for version in ("1.0", "1.3", "1.4"):
        add(f"vulkan {version}", "compute", "CS", "[numthreads(1, 1, 1)] void CS() {}", vulkan=version)
    project.manifest("corpus/corpus.yaml", **shaders)


def permutations_in(pack):
    with cooker.Bundle(pack) as bundle:
        rows = ((name, each.defines) for name, shader in bundle.items() for each in shader)
        return {name + "".join(f" {axis}={value}" for axis, value in defines.items()) for name, defines in rows}


@pytest.mark.parametrize("driver", ["gpu", "modern_gpu"])
def test_the_verdicts_are_those_of_the_driver(project, request, driver):
    gpu, pack = request.getfixturevalue(driver), project.out / "all.bundle"
    project.add_samples()
    add_corpus(project)
    project.settings["pack"] = "all"
    project.cook()
    everything, lines = permutations_in(pack), gpu.check(pack)
    skipped = dict(re.findall(r"^skipped: (.*): the device lacks (.*)", "\n".join(lines), re.MULTILINE))
    assert 5 < len(skipped) < 40

    run(need("vulkaninfo"), "--json", "-o", project.root / "driver.json", env=gpu.environment)
    shutil.rmtree(project.out)
    result = project.attempt(devices="driver.json", keep_going=True)
    assert everything - permutations_in(pack) == skipped.keys()
    assert result.compiled == 0
    for permutation, lack in skipped.items():
        shader = re.sub(r" \w+=.*", "", permutation)
        messages = [
            each.message for each in result.diagnostics if any(c.startswith(f"{shader} (") for c in each.conditions)
        ]
        assert lack in " ".join(messages), permutation
