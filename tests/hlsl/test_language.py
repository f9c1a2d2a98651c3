"""Each part of the language, on the driver. `In[n]` is n, which the compiler cannot know."""

import pytest

from support.gpu import floats, unpack

SOURCE = """
StructuredBuffer<float> In : register(t0);
RWStructuredBuffer<float> Out : register(u0);
RWByteAddressBuffer Raw : register(u1);
{}
[numthreads(1, 1, 1)] void CS()
{{
    {}
    float results[] = {{ {} }};
    [unroll] for (uint at = 0; at < {}; at++) Out[at] = results[at];
}}
"""
# Declarations, statements, and values with what they must be.
CASES = {
    "a call's integer in a float intrinsic": ("", "uint w = In[8], h = In[4];", "log2(max(w, h))", [3]),
    "a method that takes its own struct": (
        """struct S { float v; float Add(S b) { return v + b.v; } static S Times(S a, S b) { a.v *= b.v; return a; }
        void Give(out S to); }; void S::Give(out S to) { to.v = v + 1; }""",
        "S s = { In[3] }, t; s.Give(t);",
        "s.Add(t), S::Times(s, t).v",
        [7, 12],
    ),
    "an array as a result": ("float Pair()[2] { float both[2] = { 1, In[2] }; return both; }", "", "Pair()", [1, 2]),
    "constant vectors": (
        "static const float3 V = float3(1, 2, 3); static const uint3 S = uint3(1, 2, 3);",
        "",
        "V < 2, V > 1 ? V : 5, any(int2(0, 256)), dot(S, S)",
        [1, 0, 0, 5, 2, 3, 1, 14],
    ),
    "constants in their own types": (
        "static const float Big = 16777216.0f, Next = Big + 1.0f;",
        "uint s = In[3];",
        "Next - Big, 0.1f + 0.2f == 0.3f, 0.1 + 0.2 == 0.3, 1 << 33 > 0, 1u << 33, s * 2654435761 >> 24, -1 / 2u > 9",
        [0, 1, 0, 1, 2, 218, 1],
    ),
    "what has no constant value is left to run time": (
        "static const float Nan = asfloat(0x7FC00000);",
        "",
        "isnan(Nan), isnan(0.0 / 0.0), isinf(1.0 / 0), isnan(sqrt(-1)), asuint(asfloat(5u))",
        [1, 1, 1, 1, 5],
    ),
    "sizes and labels": (
        "typedef int I; static const I K = 5; static const uint2 Tile = uint2(2, 3);",
        "float a[max(7, 2) % 4] = {1, 2, 3}, b[Tile.y * (K > 2 ? 2 : 1)], r = 0;"
        "switch ((int)In[1]) { case K % 4: r = 7; }",
        "a[2], sizeof(b), r",
        [3, 24, 7],
    ),
    "bool arithmetic": (
        "",
        "bool t = In[1] > 0, a = false, b = t; a |= In[2] > 1; b &= In[2] > 3; bool2 c = t; c ^= bool2(t, 0);",
        "-t, t + t, ~t, a, b, c",
        [-1, 2, -2, 1, 0, 0, 1],
    ),
    "spellings of types": (
        "unsigned Count(unsigned int a) { return a; }",
        "unsigned n = In[4]; dword d = 6; int1 i = 7; vector<unsigned int, 2> v = 8; matrix m = 9; float const k = 1;",
        "Count(n) - 5 > 0, d, i, v.y, m._44, k, 'a', 010, 0b11",
        [1, 6, 7, 8, 9, 1, 97, 8, 3],
    ),
    "scalar swizzles": (
        "",
        "float x = In[2]; x.x += 1;",
        "0.xx, 1.5.xx, 2.f.x, (4).xx.y, x.rr",
        [0, 0, 1.5, 1.5, 2, 4, 3, 3],
    ),
    "out and inout convert": (
        "void Scale(inout float x) { x *= 2.5; } void Both(out float3 v, out bool b) { v = 1.5; b = 7; }",
        "int i = In[3]; int2 v; float b; int whole; Scale(i); Both(v, b); float part = modf(In[5] / 2, whole);",
        "i, v, b, part, whole",
        [7, 1, 1, 1, 0.5, 2],
    ),
    "out and inout are copies": (
        "static int g = 1; void Set(inout int a) { a = 5; g = 7; } int Get(inout int a) { g = 9; return a; }"
        "void Swap(inout int a, inout int b) { int t = a; a = b; b = t; }",
        "Set(g); int first = g, second = Get(g), a[3] = {2, 1, 0}, i = 0; Swap(i, a[i]);"
        "float2 v = float2(In[1], In[2]); Swap(v.y, v.x);",
        "first, second, i, a, v",
        [5, 5, 2, 0, 1, 0, 2, 1],
    ),
    "side effects in order": (
        "static int n; int Next() { return ++n; } int Pair(int a, int b) { return 10 * a + b; }",
        "int i = In[1], a[4] = {0, 0, 0, 0}; int sum = i + i++; a[i++] = i;",
        "sum, a[2], n + Next(), Pair(Next(), Next()), false && Next(), true ? 0 : Next(), n, dst(Next(), 1).z",
        [2, 2, 1, 23, 0, 0, 5, 6],
    ),
    "side effects in a loop's head": (
        "static int n; int Next() { static int calls = n + 1; return ++n; }",
        "int a = 0, b = 0; while (Next() < 4) { if (n == 2) continue; a += n; }"
        "do { b++; if (b == 1) continue; b += 10; } while (Next() < 7);"
        "float2x2 m = 0; for (int i = 0; i < 3; m = i > 0 ? m + 1 : m, i++) continue;",
        "a, b, m._11",
        [4, 23, 2],
    ),
    "a loop's variable outlives it": ("", "for (int i = 0; i < 3; i++); for (int i = 0; i < 4; i++);", "i", [4]),
    "switches": (
        "float F(uint x) { float r = 0; switch (x) { int k; case 0: k = 1; r += k; case 1: r += 2; break; r = 9;"
        " default: return 5; case -1: } return r; }",
        "",
        "F(In[0]), F(In[1]), F(In[2]), F(-1)",
        [3, 2, 5, 0],
    ),
    "default arguments": (
        "float Two() { return 2; } float F(float a, float b = 5.5 % 2, float2 c = Two()); "
        "float F(float a, float b, float2 c) { return a + b + c.y; }",
        "",
        "F(1), F(1, 0), F(1, 0, 0)",
        [4.5, 3, 1],
    ),
    "overloads": (
        "float F(float x) { return 1; } float F(half x) { return 2; } float F(int x) { return 3; }"
        "float F(float3 x) { return 4; } float G(float2 x) { return 5; } float G(int4 x) { return 6; }",
        "",
        "F(In[0]), F((half)1), F(1), F(1.0), F(1u), F(int3(1, 2, 3)), G(1.0), G(float4(1, 2, 3, 4))",
        [1, 2, 3, 1, 3, 4, 5, 6],
    ),
    "functions with an intrinsic's name": (
        "namespace Geo { float sign(float2 a, float2 b) { return 7; } } "
        "float max(float a, float b, float c) { return 8; }"
        "float3 pow(float3 a, float b) { return 9; }",
        "",
        "sign(In[3]) / 2, Geo::sign(0, 0), max(1, 2, 3), max(In[1], 2), pow(In[2].xxx, 3.0f).x, pow(In[2], 3)",
        [0, 7, 8, 2, 9, 8],
    ),
    "flat initializers": (
        "struct Ray { float3 from; int2 span; }; static const Ray rays[] = {1, 2, 3, 4, 5, float4(6, 7, 8, 9), 10};",
        "float2 p = float2(In[1], In[2]); Ray r = {p, {In[3], 4.5}, 5}; float2x3 m = {p, p, p}; int t[][2] = {r, 6};",
        "r, m[1], t[2], rays[In[1]].span",
        [1, 2, 3, 4, 5, 2, 1, 2, 5, 6, 9, 10],
    ),
    "casts among structs, arrays and numbers": (
        "struct S { float a; int2 b; bool c; }; struct T { int a[2]; float b; };",
        "S s = (S)In[2]; T t = (T)s; float4 v = (float4)s; float a[3] = (float[3])v; float2x2 m = (float2x2)v;"
        "S u = (S)m; float2 z[2] = (float2[2])0;",
        "s, t, a[2], m[1], u.c, z[1].y, (float)t",
        [2, 2, 2, 1, 2, 2, 2, 2, 2, 1, 1, 0, 2],
    ),
    "matrix swizzles": (
        "static const float2x2 K = {1, 2, 3, 4};",
        "int2x3 m = {In[1], 2, 3, 4, 5, 6}; m._m00_m11 += int2(10, 20); m._13_21 = m._21_13; m[1].z++; "
        "m[In[0]][In[1]] = 0;"
        "float3x1 c = float3(7, 8, 9); c._21 = 1; c[2] = 2;",
        "m, K._m00_m11, c",
        [11, 0, 4, 3, 25, 7, 1, 4, 7, 1, 2],
    ),
    "cut matrices and vectors": (
        "",
        "float4x4 m = {In[1], 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16}; int2x2 i = m; float2 v = m[2];",
        "(float2x3)m, i, (float2x1)m, v + m[0], mul(float2(1, 1), m).w",
        [1, 2, 3, 5, 6, 7, 1, 2, 5, 6, 1, 5, 10, 12, 12],
    ),
    "a swizzle with an index": (
        "",
        "float3 v = float3(1, 2, 3); v.zy[In[0]] = 7; v.zyx.xy += 1;",
        "v, v.zx[In[1]]",
        [1, 3, 8, 1],
    ),
    "methods": (
        """
        interface IShape { float Area(); };
        struct Base { static const uint Bits = 4; static float total; float n; void Add(float x) { n += x; total += x; }
                      float Get() { return n; } static float Twice(float x) { return 2 * x; } };
        float Base::total = 100;
        class Derived : Base, IShape { float m; float Get(); float Area() { return n * m; }
                                      Derived Grown() { Derived d = this; d.Add(Bits); return d; } };
        float Derived::Get() { return Base::Get() + this.m; }
        float Of(Base b) { return b.Get(); } void Clear(inout Base b) { b.n = 0; }
        """,
        "Derived d = {In[1], 2}; d.Add(2); Derived all[2] = {d, d}; all[In[1]].Add(1); Clear(all[0]);",
        "d.Get(), Of(d), d.Grown().Area(), Base::Twice(4), d.Twice(1), Derived::total, all",
        [5, 3, 14, 8, 2, 107, 0, 2, 4, 2],
    ),
    "static locals": (
        "static float g = 1; float First(float x) { static float kept = x + g; return kept; }"
        "int Count() { static int n = 10; { static int n; n += 5; } return n++; }",
        "g = In[3];",
        "First(In[5]), First(In[9]), Count(), Count()",
        [8, 8, 10, 11],
    ),
    "namespaces": (
        """
        static const float K = 1;
        namespace A { static const float K = 2; struct S { float k; }; float Of(S s) { return s.k * K; }
                      namespace B { float F() { return K + ::K; } } float G(float x); }
        namespace A { float H() { return B::F(); } } float A::G(float x) { return x * K; }
        namespace C { float Only() { return 6; } } using namespace C;
        """,
        "A::S s = {In[2]};",
        "Of(s), A::B::F(), A::H(), A::G(5), K, Only()",
        [4, 3, 3, 10, 1, 6],
    ),
    "typedefs and structs anywhere": (
        "typedef struct { float a; } P, Ps[2]; struct Light { float a; }; typedef float Row[2]; "
        "Row Make() { Row r = {1, 2}; return r; }",
        "typedef int I; Ps ps = {1, 2}; struct Local { I n; I Twice() { return 2 * n; } } local = {4};"
        "Light Light = {3}; float x = (I)-1.5; { float I = 5; x += (I)-1; }",
        "ps[1].a, local.Twice(), Light.a, x, Make()[In[1]]",
        [2, 8, 3, 3, 2],
    ),
    "enums": (
        "enum Mode { Off, Low = 4, High }; enum class Bits : uint { A = 1u << 31, B = A | 1 };"
        "float F(Mode m) { return 1; } float F(int m) { return 2; }",
        "Mode m = (Mode)In[5]; float r = 0; switch (m) { case Mode::High: r = 1; }",
        "r, m == High, (uint)Bits::B & 3, F(m), F(m + 1), Low - 5 < 0",
        [1, 1, 1, 1, 2, 1],
    ),
    "bit fields": (
        "struct Key { uint layer : 3; int bias : 5; uint : 0; uint rest : 30; bool on : 1; float w; };",
        "Key k = {In[13], -In[3], 2, true, 4}; Key z = (Key)0; z.bias = 15; z.bias++; z.layer += 9;",
        "k.layer, k.bias, k.rest, k.on, k.w, z.bias, z.layer, (k.bias = 17), sizeof(Key), (uint)z",
        [5, -3, 2, 1, 4, -16, 1, -15, 12, 129],
    ),
    "64-bit integers": (
        "struct S { uint64_t a; int64_t b; }; static const S K[2] = {1, -2, 1ull << 40, 4};",
        "uint64_t a = (uint64_t)In[3] << 40 | 5; int64_t b = -In[7];",
        "a >> 38, (uint)a, b / 2, b % 4, b < 0, (uint64_t)b > a, K[In[1]].a >> 39, K[In[0]].b, (double)b",
        [12, 5, -3, -3, 1, 1, 2, -2, -7],
    ),
    "Load<T> and Store<T>": (
        "struct S { float a; int2 b; double d; row_major float2x2 r; float2x2 c; bool on[2]; };",
        "S s = {In[1], -2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, true, false}; Raw.Store<S>(0, s); Raw.Store(64, 2.5f);"
        "S t = Raw.Load<S>(0);",
        "t, Raw.Load<float4>(24), Raw.Load<float4>(40), Raw.Load<float>(64), Raw.Load<int>(4), sizeof(S)",
        [1, -2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 1, 0, 5, 6, 7, 8, 9, 11, 10, 12, 2.5, -2, 64],
    ),
    "buffers in structs, locals and parameters": (
        """
        struct Bag { StructuredBuffer<float> source; RWByteAddressBuffer raw; float k; };
        float Sum(Bag bag, uint at) { bag.raw.Store(0, at); return bag.source[at] + bag.k; }
        StructuredBuffer<float> Same(StructuredBuffer<float> given) { return given; }
        void Put(RWStructuredBuffer<float> to, float x) { to[7] = x; }
        """,
        "Bag bag = (Bag)0; bag.source = In; bag.raw = Raw; Bag other = {In, Raw, 2}; "
        "StructuredBuffer<float> local = Same(In);"
        "Put(Out, 9); uint count, stride; local.GetDimensions(count, stride);",
        "Sum(bag, 3), Sum(other, 4), Raw.Load(0), local.Load(5), Out[7], count, stride",
        [3, 6, 4, 5, 9, 16, 4],
    ),
    "atomics": (
        "struct S { int a; uint2 b; }; groupshared S Shared[2]; "
        "void Add(RWByteAddressBuffer to) { to.InterlockedAdd(8, 3); }",
        "Shared[1] = (S)5; int old; float was; InterlockedMin(Shared[In[1]].a, -2, old); "
        "InterlockedMax(Shared[1].b.y, -1, was);"
        "Raw.Store2(0, uint2(5, 5)); Raw.InterlockedMin(0, -1); Raw.InterlockedMin(4, 0xFFFFFFFFu); Add(Raw);",
        "old, was, Shared[1].a, Shared[1].b.y > 9, asint(Raw.Load3(0))",
        [5, 5, -2, 1, -1, 5, 3],
    ),
    "specialization constants stay": (
        "[[vk::constant_id(0)]] const int N = 3; [[vk::constant_id(1)]] const float G = 0.5; "
        "groupshared float Shared[N * 2];",
        "Shared[5] = G * N; float local[N]; local[2] = N > 2 ? 7 : 8;",
        "Shared[5], local[2], -N % 2, sign(G), float2(N, G)",
        [1.5, 7, -1, 1, 3, 0.5],
    ),
    "a static's value comes from a method of a static": (
        "struct S { uint a; uint Set(); }; static S s; uint S::Set() { a = 5; return s.a; } static uint k = s.Set();",
        "",
        "k",
        [5],
    ),
    "a loop's step uses what its condition declares": (
        "",
        "uint turns = 0; for (uint i = In[0]; uint left = 3 - i; i += left > 0) turns += left;",
        "turns",
        [6],
    ),
    "an index outside its array where that never runs": (
        "static const int K = -1;",
        "float a[2] = {3, 4}, x = 0; float2 v = 1; if (K >= 0) x = a[K]; else x = a[0];"
        "[unroll] for (int i = 0; i < 2; i++) { if (In[0] + i > 0) x += a[i - 1]; if (In[0] + i < 1) x += v[i + 1]; }",
        "x, K > 0 ? v[K] : a.Length",
        [7, 2],
    ),
    "intrinsics in the library": (
        "",
        "",
        "msad4(0x04030001 + (uint)In[0], uint2(0x04030201, 0x08070605), 1), D3DCOLORtoUBYTE4(float4(1, 0, In[0], 0.5)),"
        "AddUint64(uint2(-1, 1), uint2(In[2], 1)), dot4add_i8packed(0x02FF, 0x0303, 1), "
        "dot4add_u8packed(0x02FF, 0x0303, 1)",
        [1, 4, 7, 10, 0, 0, 255, 127, 1, 3, 4, 772],
    ),
    "tessellation factors": (
        "",
        "float3 edges; float a, b, c, d; ProcessTriTessFactorsMax(float3(0, In[3] / 2, 70), 0.05, edges, a, b);"
        "float4 four; float2 e, f; Process2DQuadTessFactorsAvg(float4(2, 4, 5, 6), 1, four, e, f); "
        "ProcessIsolineTessFactors(2.5, 99, c, d);",
        "edges, a, b, e, f, c, d",
        [1, 2, 64, 4, 3.5, 3, 6, 3, 5.5, 3, 64],
    ),
    "a method works on its object itself": (
        """
        struct S { int a, b; int Get(int x) { return a; } int Step() { return ++a; } void Set(); };
        static S g;
        void Other() { g.b = 2; }
        void S::Set() { a = 1; Other(); }
        """,
        "g.Set(); S s = (S)0; int late = s.Get(s.Step());",
        "g, late",
        [1, 2, 1],
    ),
    "initializers with side effects": (
        """
        static int a, c; static float whole;
        struct S { static int Set() { return c = 1; } };
        static int unread = (a |= 4);
        static int unread_too = S::Set();
        static float part = modf(3.5, whole);
        """,
        "float s, k; sincos(0.0, s, k);",
        "a, c, whole, k",
        [4, 1, 3, 1],
    ),
    "a local struct sees what is before it": (
        "static const int k = 1; struct Early; struct Early { int n; }; int F(int a); int F(int a = 5) { return a; }",
        "struct S { int Get() { return k; } }; const int k = 2; S s; Early e = {3};",
        "s.Get(), e.n, F()",
        [1, 3, 5],
    ),
    "matrices and structs in a loop's head": (
        "struct S { int a, b; }; bool More(S s) { return s.b < 3; }",
        "float2x2 m = In[0]; do m += 1; while (any(m < 3)); int2x2 n = 0; for (int i = 0; i++ < In[3]; n += 1);"
        "int j = 0; do j++; while (More((S)j));",
        "m._11, n._22, j",
        [3, 3, 3],
    ),
    "a large table": (
        f"static const int Table[] = {{{', '.join(map(str, range(500)))}}};",
        "",
        "Table[In[7] * 50], Table[499], Table[true ? 3 : In[0]]",
        [350, 499, 3],
    ),
    "a long expression": ("", "float x = In[1];", " + ".join(["x"] * 3000), [3000]),
}


@pytest.mark.parametrize("settings", [{}, {"optimize": "none", "debug_info": True, "vulkan": "1.3"}], ids=["", "debug"])
@pytest.mark.parametrize("case", CASES)
def test_values(project, gpu, case, settings):
    *code, expected = CASES[case]
    project.stages(SOURCE.format(*code, len(expected)), **settings)
    after = gpu.dispatch(project.bundle, {"t0": floats(*range(16)), "u0": bytes(128), "u1": bytes(128)})
    assert unpack("f", after["u0"])[: len(expected)] == pytest.approx(expected)


@pytest.mark.parametrize("vulkan", ["1.0", "1.2"])
def test_one_struct_in_every_kind_of_buffer(project, gpu, vulkan):
    source = """
        struct Inner { bool on[2]; float x; };
        struct S { bool2 flags; Inner inner; float Sum() { return flags.y + inner.on[1] + inner.x; }
            void Bump() { inner.x++; } };
        struct Outer { S s; Inner inner; };
        ConstantBuffer<S> Block : register(b0);
        cbuffer C : register(b1) { S member; };
        StructuredBuffer<S> Given : register(t0);
        RWStructuredBuffer<S> Kept : register(u1);
        RWStructuredBuffer<float> Out : register(u0);
        groupshared S Shared;
        float Of(S s) { return s.Sum(); }
        float Through(ConstantBuffer<S> block) { return block.inner.x; }
        S Pick(bool first) { if (first) return member; return Given[0]; }
        [numthreads(1, 1, 1)] void CS(uint zero : SV_GroupIndex)
        {
            Outer outer = {Given[0], member.inner};
            Shared = Block;
            Kept[0] = member;
            Kept[1] = outer.s;
            Kept[1].Bump();
            Kept[0].inner.on = Given[0].inner.on;
            float results[] = {Of(Block), Block.Sum(), Through(Block), Pick(zero).Sum(), Shared.Sum(), outer.inner.x,
                               Kept[0].Sum(), Kept[1].Sum(), (zero ? Given[0] : member).Sum()};
            for (uint at = 0; at < 9; at++) Out[at] = results[at];
        }
    """
    project.stages(source, vulkan=vulkan)
    block = floats(0, 1, 0, 0, 0, 0, 0, 0, 1, 10)
    bind = {"b0": block, "b1": block, "t0": floats(0, 1, 0, 0, 20), "u0": bytes(36), "u1": bytes(40)}
    assert unpack("f", gpu.dispatch(project.bundle, bind)["u0"]) == [12, 12, 10, 21, 12, 10, 11, 22, 12]


@pytest.mark.parametrize(
    ("statements", "expected"),
    [
        ("Shared[1].Set(id, id + 1); Sync(); x = Shared[1].a[id];", [1, 2, 3, 4]),
        ("Kept[0].Set(id, id + 1); Sync(); x = Kept[0].a[3 - id];", [4, 3, 2, 1]),
        ("Through(Kept, id); Sync(); x = Kept[0].a[id];", [7, 7, 7, 7]),
        ("x = Shared[0].Rotate(id);", [2, 3, 4, 1]),
        ("Fill(Shared[0].a, id); Sync(); x = Shared[0].a[id];", [0, 5, 10, 15]),
        ("Shared[0].a[0] = 0; Sync(); Count(Shared[0].a[0]); Sync(); x = Shared[0].a[0];", [4, 4, 4, 4]),
        ("float2x2 m = id < 2 ? (float2x2)WaveActiveSum(id + 1) : (float2x2)0; x = m._11;", [10, 10, 0, 0]),
    ],
)
def test_threads_do_not_undo_each_others_work(project, modern_gpu, statements, expected):
    source = """
        void Sync() { AllMemoryBarrierWithGroupSync(); }
        struct S
        {
            uint a[4];
            void Set(uint at, uint value) { a[at] = value; }
            uint Rotate(uint at) { Set(at, at + 1); Sync(); return a[(at + 1) % 4]; }
        };
        groupshared S Shared[2];
        RWStructuredBuffer<uint> Out : register(u0);
        globallycoherent RWStructuredBuffer<S> Kept : register(u1);
        void Fill(inout uint values[4], uint at) { values[at] = 5 * at; }
        void Through(RWStructuredBuffer<S> kept, uint at) { kept[0].Set(at, 7); }
        void Add(inout uint total) { InterlockedAdd(total, 1); }
        void Count(inout uint total) { Add(total); }
        [numthreads(4, 1, 1)] void CS(uint id : SV_GroupIndex) { uint x; STATEMENTS Out[id] = x; }
    """
    project.stages(source.replace("STATEMENTS", statements))
    assert unpack("I", modern_gpu.dispatch(project.bundle, {"u0": bytes(16), "u1": bytes(16)})["u0"]) == expected


@pytest.mark.parametrize("gap", ["", "\n" * 20])
def test_the_states_of_an_effect_are_skipped(project, gap):
    header = project.header(f"""
        Texture2D Image; SamplerState Smooth : register(s1) {{ Filter = MIN_MAG_MIP_LINEAR; }}{gap};
        RasterizerState Both {{ CullMode = None; }};
        float4 PS() : SV_Target {{ return Image.Sample(Smooth, 0); }}
    """)
    assert {each.name for each in header.descriptors} == {"Image", "Smooth"}


@pytest.mark.parametrize("holder", ["void Unused() {\n%s\n}", "struct Unused {\n%s\n};"])
def test_a_pack_matrix_pragma_counts_wherever_it_stands(project, holder):
    source = (
        holder % "#pragma pack_matrix(row_major)"
        + "cbuffer C { float2x3 m; }; float PS() : SV_Target { return m._11; }"
    )
    assert project.header(source).descriptors[0].members[0].row_major


def test_a_buffer_may_be_chosen_at_run_time(project, modern_gpu):
    header = project.header("""
        StructuredBuffer<float> A : register(t0);
        StructuredBuffer<float> Many[2] : register(t1);
        ByteAddressBuffer Pool[] : register(t0, space1);
        RWStructuredBuffer<float> Out : register(u0);
        float First(StructuredBuffer<float> given) { return given[0]; }
        [numthreads(3, 1, 1)] void CS(uint id : SV_GroupIndex)
        {
            StructuredBuffer<float> chosen = A;
            if (id > 0) chosen = Many[NonUniformResourceIndex(id - 1)];
            uint size;
            Pool[1].GetDimensions(size);
            Out[id] = First(chosen) + Pool[NonUniformResourceIndex(id)].Load<float>(0) + size;
        }
    """)
    assert [each.count for each in header.descriptors] == [1, 2, 0, 1]
    assert "shaderStorageBufferArrayNonUniformIndexing" in header.requires
    bind = {f"t{at}": floats(at + 1) for at in range(3)} | {f"t{at},1": floats(10 * at, 0) for at in range(4)}
    assert unpack("f", modern_gpu.dispatch(project.bundle, bind | {"u0": bytes(12)})["u0"]) == [9, 20, 31]
