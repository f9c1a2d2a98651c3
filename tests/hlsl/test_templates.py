"""Templates and operators. The values are read back from the driver, and compared with DXC's."""

from itertools import product

import pytest

from cooker.glslang.compile import compile_unit
from cooker.hlsl.check import program as checking
from cooker.hlsl.chunks import tokens_of
from cooker.model.compiler import Unit
from support.gpu import unpack
from support.project import place
from support.tools import need_plugin
from support.values import results, source_of

# Each has declarations, expressions over `two` and `three` (which the compiler cannot know), and their values.
CASES = {
    "deduction": (
        """template<class T> T Square(T x) { return x * x; }
        template<typename T, int N> T Last(vector<T, N> v) { return v[N - 1]; }
        template<typename T, int R, int C> uint Shape(matrix<T, R, C> m) { return R * 10 + C; }
        template<typename T, uint N> T Sum(T all[N])
        { T sum = 0; for (uint i = 0; i < N; i++) sum += all[i]; return sum; }
        static uint Some[3] = {two, three, 7};""",
        "Square(three); Square<int>(three / 2.0f); Last(Square(uint3(1, 2, three))); Shape((float2x3)two); Sum(Some)",
        [9, 1, 9, 23, 12],
    ),
    "defaults": (
        """template<typename T = float, int N = 2, typename V = vector<T, N> > uint Bytes() { return sizeof(V); }
        template<int N = (3 > 2) << 2> struct Count { static const int value = N; };
        template<typename T> T Add(T a, T b = 5) { return a + b; }""",
        "Bytes(); Bytes<>(); Bytes<double>(); Bytes<int, 3>(); Count<>::value; Add(two)",
        [8, 8, 16, 12, 4, 7],
    ),
    "overloads": (
        """template<typename T> uint Kind(T x) { return 1; }
        template<typename T, int N> uint Kind(vector<T, N> x) { return 2; }
        template<typename T> uint Kind(vector<T, 3> x) { return 3; }
        uint Kind(float x) { return 4; }
        template<> uint Kind<int>(int x) { return 5; }
        template<> uint Kind(bool x) { return 6; }
        template<typename A, typename B> uint Pair(A a, B b) { return 1; }
        template<typename A> uint Pair(A a, A b) { return 2; }""",
        "Kind(two); Kind(two.xx); Kind(two.xxx); Kind((float)two); Kind<float>(two); Kind((int)two); Kind(two > 1);"
        "Pair(two, 1.0f); Pair(two, three)",
        [1, 2, 3, 4, 1, 5, 6, 1, 2],
    ),
    "specializations": (
        """template<typename T> struct Traits { static const uint size = 1; using Scalar = T; };
        template<typename T> uint SizeOf(T x) { return Traits<T>::size; }
        template<typename T, int N> struct Traits<vector<T, N> > { static const uint size = N; using Scalar = T; };
        template<> struct Traits<float2> { static const uint size = 20; using Scalar = int; };
        template<typename T> typename Traits<T>::Scalar First(T x) { return (typename Traits<T>::Scalar)x.x; }
        template<uint N> struct Fibonacci
        { static const uint value = Fibonacci<N - 1>::value + Fibonacci<N - 2>::value; };
        template<> struct Fibonacci<1> { static const uint value = 1; };
        template<> struct Fibonacci<0> { static const uint value = 0; };""",
        "SizeOf(two); SizeOf(two.xxx); SizeOf((float2)two); First(float2(2.5, 0)) * 2; Fibonacci<30>::value;"
        "(Traits<uint3>::Scalar)three; (Fibonacci<6>::value) - two; Fibonacci<3>::value < three",
        [1, 3, 20, 4, 832040, 3, 6, 1],
    ),
    "recursion": (
        """template<int N> uint Power(uint x) { return x * Power<N - 1>(x); }
        template<> uint Power<0>(uint x) { return 1; }""",
        "Power<5>(three); Power<1 + 1>(two)",
        [243, 4],
    ),
    "methods": (
        """template<typename T, uint N> struct Stack
        {
            T items[N]; uint count;
            void Push(T item) { items[count++] = item; }
            T Top();
            T Wrong() { return items[0].missing; }
            Stack<T, N + 1> Larger() { return (Stack<T, N + 1>)0; }
            template<typename U> U As() { return (U)Top(); }
            template<int A, int B> uint Mix(uint x) { return A * x + B; }
            static uint Room() { return N; }
        };
        template<typename V, uint M> V Stack<V, M>::Top() { return items[count - 1]; }
        template<typename S> uint Peek(S stack) { return stack.template As<uint>(); }
        Stack<float, 2> Filled()
        { Stack<float, 2> s = (Stack<float, 2>)0; s.Push(1); s.Push(three + 0.5); return s; }""",
        "Filled().Top() * 2; Filled().As<int>() * 2; Peek(Filled()); Filled().Mix<10, 1>(two); Stack<int, 7>::Room();"
        "Filled().Larger().Room()",
        [7, 6, 3, 21, 7, 3],
    ),
    "later overloads": (
        """template<typename T> uint Twice(T x) { return Weight(x) * 2; }
        namespace shapes { struct Box { uint side; }; uint Weight(Box box) { return box.side * box.side; } }
        struct Rod { uint length; };
        uint Weight(Rod rod) { return rod.length; }""",
        "Twice((shapes::Box)three); Twice((Rod)two)",
        [18, 4],
    ),
    "ruled out": (
        """template<bool B, typename T = void> struct If {};
        template<typename T> struct If<true, T> { using Type = T; };
        template<typename A, typename B> struct Same { static const bool value = false; };
        template<typename A> struct Same<A, A> { static const bool value = true; };
        template<typename T> typename If<Same<T, uint>::value, uint>::Type Pick(T x) { return 1; }
        template<typename T> typename If<!Same<T, uint>::value, uint>::Type Pick(T x) { return 2; }
        template<typename T> typename If<sizeof(T) == 8, uint>::Type Wide(T x) { return 3; }""",
        "Pick(two); Pick((float)two); Wide(two.xx)",
        [1, 2, 3],
    ),
    "resources": (
        """template<typename B> uint At(B buffer, uint index) { return buffer[index]; }
        template<typename T> T Second(StructuredBuffer<T> buffer) { return buffer[1]; }
        template<typename B> struct View
        { B buffer; uint first; uint operator[](uint i) { return buffer[first + i]; } };
        uint Through() { View<StructuredBuffer<uint> > view = {Given, 1}; return view[0]; }""",
        "At(Given, 0); Second(Given); Through()",
        [2, 3, 3],
    ),
    "aliases and bases": (
        """template<typename T> using Two = vector<T, 2>;
        template<typename T> T Y(Two<T> v) { return v.y; }
        template<typename T> struct Base { T value; T Get() { return value; } };
        template<typename T> struct Derived : Base<T> { T Double() { return this.value * 2; } };
        template<typename T> T Of(Base<T> base) { return base.value; }
        template<template<typename> class C> uint Make() { C<uint> c; c.value = 11; return c.Get(); }
        template<typename T> static const T Third = (T)10 / 3;
        enum Mode { Slow, Fast };
        template<Mode M> uint Speed() { return M == Fast ? 9 : 1; }
        namespace inner { uint Seven() { return 7; } }
        using inner::Seven;
        Derived<uint> Made() { Derived<uint> made; made.value = three; return made; }""",
        "Y(Two<uint>(two, three)); Made().Double(); Of(Made()); Make<Base>(); Third<int> * 3; Speed<Fast>(); Seven()",
        [3, 6, 3, 11, 9, 9, 7],
    ),
    "types of expressions": (
        """template<typename T> __decltype((T)0 + 0.5f) Halved(T x) { return x / 2.0f; }
        template<typename T> struct Checked { _Static_assert(sizeof(T) == 4, "one word"); T value; };
        uint Copied() { __decltype(two.xx) pair = three; Checked<__decltype(two)> c = {pair.y}; return c.value; }""",
        "Halved(three) * 4; Copied(); sizeof(__decltype(two.xxx)); (__decltype(two))2.5f * 2",
        [6, 3, 12, 4],
    ),
    "names": (
        """static uint value = 10;
        uint Own() { return 1; }
        struct Base { uint value; uint Own() { return 2; } };
        template<typename T> struct Derived : T { uint Get() { return Own() + value + this.value * 100; } };
        template<typename T> T lerp(T a, T b, float t) { return 55; }
        namespace far { static const uint k = 3; template<typename T> struct Size { static const uint n = 1; }; }
        namespace near { using namespace far; }
        template<> struct far::Size<float> { static const uint n = 2; };
        template<typename T> struct Constness { static const uint n = 1; };
        template<typename T> struct Constness<const T> { static const uint n = 2; };""",
        "((Derived<Base>)two).Get(); lerp(1.0f, (float)three, 0.5f); near::k; far::Size<float>::n; Constness<int>::n",
        [211, 2, 3, 2, 1],
    ),
    "members of a base": (
        """uint Early(struct Late late);
        struct Late { uint value; };
        uint Early(Late late) { return late.value; }
        uint Get() { return 100; }
        template<typename T> struct Base { T value; T Get() { return value; } T operator[](uint i) { return i; } };
        template<typename T> struct Derived : Base<T>
        {
            using Base<T>::Get;
            using Base<T>::operator[];
            T Plus(T more) { return Get() + more; }
        };
        Derived<uint> Made() { Derived<uint> made; made.value = three; return made; }""",
        "Made().Plus(two); Made().Get(); Made()[7]; Early((Late)two); 0x1.8p+1f * two; 0x1p-24f * (two << 24)",
        [5, 3, 7, 2, 6, 2],
    ),
    "structs that name each other": (
        """struct Whole;
        struct Packed { uint bits; Whole Unpack(); uint Add(Whole w); uint Add(uint x); };
        struct Whole { uint low, high; Packed Pack(); };
        Packed Whole::Pack() { return (Packed)(high * 10 + low); }
        Whole Packed::Unpack() { Whole w = {bits % 10, bits / 10}; return w; }
        uint Packed::Add(Whole w) { return bits + w.low; }
        uint Packed::Add(uint x) { return bits + x * 100; }
        static Whole whole = {two, three};""",
        "whole.Pack().bits; whole.Pack().Unpack().high; whole.Pack().Add(whole); whole.Pack().Add(two)",
        [32, 3, 34, 232],
    ),
    "statics": (
        """template<typename T> uint Next() { static uint count = 0; return ++count; }
        uint Thrice() { Next<int>(); Next<float>(); return Next<int>(); }""",
        "Thrice(); Next<float>()",
        [2, 2],
    ),
    "operators": (
        """struct Number
        {
            int value;
            Number operator+(Number other) { return (Number)(value + other.value); }
            Number operator*(int factor) { return (Number)(value * factor); }
            Number operator-() { return (Number)(-value); }
            Number operator-(Number other) { return this + -other; }
            bool operator==(Number other);
            bool operator<(Number other) { return value < other.value; }
            bool operator!() { return !value; }
            int operator[](uint digit) { return value >> digit & 1; }
            int operator()(int a, int b) { return value * a + b; }
            template<typename T> T operator/(T x) { return value / x; }
        };
        bool Number::operator==(Number other) { return value == other.value; }
        struct Holder { Number number; };
        static Number a = (Number)two, all[2] = {two, three};
        static Holder holder = {three};""",
        "(a + all[1] * 10).value; (all[1] - a).value; a == all[0]; a < all[1]; !a; all[1][1]; a(10, 1); all[1](2, 1);"
        "holder.number(3, 0); a / 0.5f; a.operator+(a).value",
        [32, 1, 1, 1, 0, 1, 21, 7, 9, 4, 4],
    ),
    "comparisons": (
        """struct S { uint count; template<int N> uint Get() { return N; } };
        template<typename T> T limit(T x) { return x; }
        uint Both(bool a, bool b) { return a * 2 + b; }
        uint Shadowed() { uint limit = two; return limit < three; }
        static S s = {two};
        static bool low = two < three, high = three > (two);""",
        "Both(s.count < 3, two > (three)); Shadowed(); Both(low, high); s.Get<4>()",
        [2, 1, 3, 4],
    ),
}


def program(declarations, expressions):
    stores = (f"Found[{at}] = {each};" for at, each in enumerate(expressions.split(";")))
    return source_of(f"static uint two = word0, three = word1;\n{declarations}", "\n".join(stores), 2)


@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize("version", [2018, 2021])
def test_values(project, gpu, name, version):
    declarations, expressions, expected = CASES[name]
    source = program(declarations, expressions)
    assert results(project, gpu, source, [2, 3], len(expected), hlsl_version=version) == expected


# DXC has no unary operators, does not order templates by their vector sizes, and loses a value parameter of a partial
# specialization. It crashes on a qualified one. For those cases, the values follow the rules of C++.
@pytest.mark.parametrize("name", sorted(CASES.keys() - {"operators", "overloads", "specializations", "names"}))
def test_dxc_agrees(project, gpu, name):
    need_plugin("dxc")
    declarations, expressions, expected = CASES[name]
    assert results(project, gpu, program(declarations, expressions), [2, 3], len(expected), compiler="dxc") == expected


def pixel(declarations, value):
    return f"{declarations}\nfloat4 PS() : SV_Target {{ return {value}; }}\n"


def test_an_error_shows_the_chain_of_instances(project):
    error = project.error(
        pixel(
            "template<typename T> float Inner(T x) { return x.missing; }\n"
            "template<typename T> struct Outer { T part; float Get() { return Inner(part); } };\n"
            "struct Leaf { float value; }; static Outer<Leaf> outer;",
            "outer.Get()",
        )
    )
    assert place(error) == ("main.hlsl", 1)
    assert error.message.startswith("Leaf has no member 'missing'")
    assert error.message.endswith("(in Inner<Leaf>, used at main.hlsl:2; in Outer<Leaf>::Get, used at main.hlsl:4)")


@pytest.mark.parametrize(
    ("declarations", "value", "message"),
    [
        ("template<int N> float F() { return F<N + 1>(); }", "F<0>()", "nested more than 256 deep"),
        ("template<int N> struct S { static const int v = S<N + 1>::v; };", "S<0>::v", "nested more than 256 deep"),
        (
            "template<class A, class B> struct P {}; template<class T> float F(T x) { P<T, T> p; return F(p); }",
            "F(1.0f)",
            "more than 4,096 characters",
        ),
        (
            "template<int D, int N> struct S { static const int v = S<D - 1, N * 2>::v + S<D - 1, N * 2 + 1>::v; };"
            "template<int N> struct S<0, N> { static const int v = 1; };",
            "S<28, 1>::v",
            "more than 20,000 instances",
        ),
        ("template<class T> T F() { return 0; }", "F()", "cannot deduce 'T'"),
        ("template<class T> T F(T a, T b) { return a; }", "F(1.0f, 2u)", "the candidate is T F<T>(T, T)"),
        ("template<int N> float F() { return N; }", "F<float>()", "must be a constant, not float"),
        ("template<class T> struct S { T v; };", "((S)0).v", "it needs arguments in angle brackets"),
        ("template<class T> struct S { T v; };", "((S<int, int>)0).v", "takes 1 argument, not 2"),
        ("template<class T> T F(T x);", "F(1.0f)", "declared, but never defined"),
        (
            "template<class T> struct S { T v; }; static S<int> s; template<> struct S<int> { float v; };",
            "s.v",
            "S<int> is used before this defines it",
        ),
        (
            "template<class A, class B> struct S {}; template<class A> struct S<A, int> {};"
            "template<class B> struct S<int, B> {};",
            "sizeof(S<int, int>)",
            "several specializations suit S<int, int>",
        ),
        ("template<class T> T F(T x) { return x; } template<> float F(flaot x) { return 2; }", "F(1.0f)", "'flaot'"),
        (
            "template<class T> T F(inout T x) { return x; } template<> float F(float x) { return 2; } static float g;",
            "F(g)",
            "this specialization matches no template",
        ),
        (
            "template<class T> struct S { T F() { return 1; } }; template<> int S<float>::F() { return 2; }"
            "static S<float> s;",
            "s.F()",
            "this specialization matches no template",
        ),
        (
            "template<class T> T F(T x) { return x; }" + "template<> float F(float x) { return 2; }" * 2,
            "F(1.0f)",
            "F<float> is specialized twice",
        ),
        (
            "template<class T> struct S {}; template<class T> struct S<vector<T, Fuor> > { T x; };",
            "sizeof(S<float4>)",
            "unknown name 'Fuor'",
        ),
        ("template<class T> struct S { T v; };", "sizeof(S<const int>)", "cannot be const here"),
        ("template<class T> enum E { a };", "E", "an enum cannot be a template"),
        ("template<class T> T Id(T x); template<class T> float F(Id<T> x) { return 1; }", "F(1u)", "cannot call F"),
        ("struct S { float v; };", "((S)0 + (S)0).v", "S, which has no operator+"),
        ("struct S { float v; void operator+=(S s) {} };", "((S)0).v", "does not let you define 'operator+='"),
        ("struct S { float v; }; S operator+(S a, S b) { return a; }", "1", "must be a method of its left operand"),
        ("struct S { float v; operator float() { return v; } };", "((S)0).v", "no conversion operators"),
    ],
)
def test_errors(project, declarations, value, message):
    error = project.error(pixel(declarations, value))
    assert message in error.message
    assert len(error.message) < 2000


def test_an_unused_template_costs_nothing_and_hides_nothing(project):
    template = "template<class T, int N = 2> T Unused(T x) { return x.nonsense(%d); }\n"
    used = pixel("float Half() { return 0.5; }", "Half()")
    plain = project.stages(used)["pixel"].spirv
    for number in (1, 2):
        project.add(template % number + used)
        assert project.cook().compiled == 0
    assert project.stages()["pixel"].spirv == plain


def test_permutations_do_not_share_an_instance_that_later_code_changes(project, gpu):
    declarations = """
        struct Item { uint value; };
        template<typename T> struct Size { static const uint value = 1; };
        template<typename T> struct Row { uint cells[Size<T>::value]; };
        template<typename T> uint Scale(T x) { return 1; }
        template<typename T> uint Report(T x) { return sizeof(Row<T>) * 100 + Scale(x) * 10 + Late(x); }
        #if SIZED
        template<> struct Size<Item> { static const uint value = SIZED; };
        #endif
        #if SCALED
        template<> uint Scale<Item>(Item x) { return 2; }
        #endif
        #if LATE
        uint Late(Item x) { return 3; }
        #else
        uint Late(Item x) { return 4; }
        #endif"""
    axes = {"SIZED": [0, 2], "SCALED": [0, 1], "LATE": [0, 1]}
    project.add(program(declarations, "Report((Item)0)"), permutations=axes)
    project.cook()
    for sized, scaled, late in product(*axes.values()):
        defines = {"SIZED": sized, "SCALED": scaled, "LATE": late}
        found = gpu.dispatch(project.bundle, {"t0": bytes(8), "u0": bytes(4)}, defines=defines)["u0"]
        assert unpack("I", found) == [400 * (sized or 1) + 10 * (1 + scaled) + 4 - late]


def test_an_instance_is_checked_once_for_all_stages(monkeypatch):
    checked, check_body = [], checking.check_body
    monkeypatch.setattr(
        checking, "check_body", lambda each, *rest: checked.append(each.own.name) or check_body(each, *rest)
    )
    for number in range(3):
        code = pixel("template<typename T> T Once(T x) { return x * 3; }", f"Once({number}.5f)")
        assert compile_unit(Unit("\n".join(tokens_of(code)), "pixel", "PS", False, 1, "d3d", False)).spirv
    assert sorted(checked) == ["Once", "PS", "PS", "PS"]


def test_an_instance_in_a_buffer_is_reflected(project):
    source = "template<typename T, int N> struct Row { bool on; T cells[N]; }; StructuredBuffer<Row<float2, 3> > Rows;"
    [rows] = project.header(pixel(source, "Rows[0].cells[1].x")).descriptors
    assert (rows.struct, rows.stride) == ("Row<float2, 3>", 28)
    assert [(each.name, each.type, each.offset) for each in rows.members] == [("on", "bool", 0), ("cells", "float", 4)]
    project.cli("codegen", "out", "-o", "host.h")
    assert "float cells[3][2];" in (project.root / "host.h").read_text()


HEAPS = """
namespace world { struct Light { float4 colour; }; }
template<typename R> struct Heap { R operator[](uint at) { return (R)ResourceDescriptorHeap[at]; } };
template<> struct Heap<SamplerState> { SamplerState operator[](uint at) { return SamplerDescriptorHeap[at]; } };
template<typename T, int N> T Read(uint at) { StructuredBuffer<T> all = ResourceDescriptorHeap[at]; return all[N]; }
template<typename T> T Unused(uint at) { Buffer<T> all = ResourceDescriptorHeap[at]; return all[0]; }
struct Fog { float density; };
static const Heap<Texture2D> Textures;
static const Heap<Buffer<uint> > Words;
static const Heap<SamplerState> Samplers;
float4 PS(float2 uv : UV) : SV_Target
{
    return Textures[Words[1][0]].Sample(Samplers[2], uv) + Read<world::Light, 1>(3).colour * Read<Fog, 0>(4).density;
}
"""


@pytest.mark.parametrize("compiler", ["glslang", "dxc"])
def test_each_instance_takes_its_own_type_from_a_heap(project, compiler):
    need_plugin(compiler)
    heaps = {"resources": {"set": 2, "binding": 0}, "samplers": {"set": 3, "binding": 0}}
    header = project.header(HEAPS, compiler=compiler, heaps=heaps, vulkan="1.3")
    assert sorted((each.set, each.kind, each.stride or 0) for each in header.descriptors) == [
        (2, "structured_buffer", 4),
        (2, "structured_buffer", 16),
        (2, "texel_buffer", 0),
        (2, "texture_2d", 0),
        (3, "sampler", 0),
    ]


def test_an_operator_in_the_initializer_of_an_unused_static_has_its_effect(project, gpu):
    declarations = "struct S { uint a; S operator+(S o) { Found[1] = 7; return o; } }; static S p = {1}, q = p + p;"
    assert results(project, gpu, source_of(declarations, "Found[0] = 1;", 1), [0], 2) == [1, 7]
