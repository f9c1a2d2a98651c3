"""Resources in locals, structs, arrays, results and choices. Each use must reach the descriptor that the code chose."""

import pytest

from support.gpu import Texels, floats, unpack
from support.tools import need_plugin

SOURCE = """
Texture2D<float> A : register(t0), B : register(t1);
StructuredBuffer<float> First : register(t2), Second : register(t3);
RWStructuredBuffer<float> Out : register(u0);
{}
[numthreads(2, 1, 1)] void CS(uint i : SV_GroupIndex) {{ uint2 at = 0; {} }}
"""
BIND = {
    "t0": Texels(floats(1), 1, 1, "R32_SFLOAT"),
    "t1": Texels(floats(2), 1, 1, "R32_SFLOAT"),
    "t2": floats(1),
    "t3": floats(2),
    "u0": bytes(8),
}
T = "Texture2D<float>"
# In each, thread 0 must read 1, and thread 1 must read 2.
WAYS = {
    "a branch": ("", f"{T} t = A; if (i) t = B; Out[i] = t[at];"),
    "a choice": ("", "Out[i] = (i ? B : A)[at];"),
    "a choice of buffers": ("", "Out[i] = (i ? Second : First)[0];"),
    "a result": (f"{T} Pick(uint n) {{ if (n) return B; return A; }}", "Out[i] = Pick(i).Load(0);"),
    "an output": (f"void Pick(uint n, out {T} t) {{ t = A; if (n) t = B; }}", f"{T} t; Pick(i, t); Out[i] = t[at];"),
    "a member": (f"struct M {{ float scale; {T} t; }};", "M m = {1, A}, n = {1, B}; if (i) m = n; Out[i] = m.t[at];"),
    "an array": ("", f"{T} both[2] = {{A, B}}; Out[i] = both[i][at];"),
    "a static": (f"static {T} Kept = A; void Change() {{ Kept = B; }}", "if (i) Change(); Out[i] = Kept[at];"),
    "a loop": ("", f"{T} t = A; for (uint n = 0; n < i; n++) t = B; Out[i] = t[at];"),
}


@pytest.mark.parametrize("optimize", ["performance", "none"])
@pytest.mark.parametrize("way", WAYS)
def test_a_resource_that_is_chosen_as_the_shader_runs(project, gpu, way, optimize):
    project.stages(SOURCE.format(*WAYS[way]), optimize=optimize)
    assert unpack("f", gpu.dispatch(project.bundle, BIND)["u0"]) == [1, 2]


@pytest.mark.parametrize("compiler", ["glslang", "dxc"])
@pytest.mark.parametrize(
    "code", ["Out[i] = m.maps[NonUniformResourceIndex(i)][uint2(0, 0)];", "Out[i] = i + m.maps[0][uint2(0, 0)];"]
)
def test_an_array_in_a_global_struct(project, modern_gpu, compiler, code):
    need_plugin(compiler)
    source = f"struct M {{ {T} maps[2]; }}; M m : register(t0); RWStructuredBuffer<float> Out : register(u0);"
    header = project.header(
        f"{source} [numthreads(2, 1, 1)] void CS(uint i : SV_GroupIndex) {{ {code} }}", compiler=compiler
    )
    assert [(each.name, each.count) for each in header.descriptors] == [("m.maps", 2), ("Out", 1)]
    bind = {"m.maps[0]": BIND["t0"], "m.maps[1]": BIND["t1"], "u0": bytes(8)}
    assert unpack("f", modern_gpu.dispatch(project.bundle, bind)["u0"]) == [1, 2]


@pytest.mark.parametrize("texture", ["Buffer", "RWBuffer", "Texture1D", "RWTexture1D"])
def test_a_repeating_swizzle_of_a_scalar_texel(project, modern_gpu, texture):
    register = "u1" if "RW" in texture else "t0"
    project.stages(f"""
        {texture}<float> T : register({register}); RWStructuredBuffer<float3> Out : register(u0);
        [numthreads(1, 1, 1)] void CS(uint i : SV_GroupIndex) {{ Out[0] = T[i].xxx * float3(1, 2, 3); }}""")
    bind = {register: Texels(floats(5), 1, 1, "R32_SFLOAT"), "u0": bytes(16)}
    assert unpack("f", modern_gpu.dispatch(project.bundle, bind)["u0"])[:3] == [5, 10, 15]
