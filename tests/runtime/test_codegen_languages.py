"""Generated Rust and C# compile without a warning, and put members where the shaders read them."""

import random
import re

import pytest

import cooker
from support.packing import RandomBuffer
from support.project import Project
from support.tools import need, run

EVERYTHING = """
struct Lamp { float3 at; bool on; float2 cone; };
struct Flags { uint low : 3; uint high : 29; };
struct Far { float4 tint; uint64_t next; };
struct Odd { double wide; float narrow; };
cbuffer Frame {
    float first;
    float weights[3]; float behind;
    Lamp lamps[3]; float time;
    float3x3 turn; float tucked;
    row_major float2x4 rows[2];
    float4 grid[2][40];
    Odd odd; float16_t small; int16_t2 pair;
    int64_t big;
    Flags flags;
};
struct Draw { vk::BufferPointer<Far> far; uint index; };
[[vk::push_constant]] Draw Current;
StructuredBuffer<Lamp> Lamps : register(t3, space1);
[[vk::constant_id(7)]] const int Steps = 1;
float4 PS() : SV_Target { return time + Lamps[Steps].at.x + Current.far.Get().tint + MODE; }
"""
NAMES = """
struct S { float x; };
cbuffer C {
    float fn, type, Self, self, crate, _, match, ref, loop, gen, fn_;
    float object, string_, params, fixed, lock, base, event, ToString, GetType, Length, CookedShaders, System, core;
    float a_C, a_NAME, padding_108;
    S list[2]; float4 list_Array, list_last;
};
cbuffer Varies { float4 some[N]; };
float4 PS() : SV_Target { return fn + some[0]; }
"""
ODD_NAMES = ["a", "9 lives */", "9_lives", 'grö€ße "\\u0041 😀']

# For each path in `all_Frame`, the same place in Rust and in C#, and its offset by Direct3D's rules.
PLACES = [
    ("weights[1].value", "weights[1].value", 32),
    ("weights_last", "weights_last", 48),
    ("lamps[1].on", "lamps[1].on", 108),
    ("lamps_last.cone[1]", "lamps_last.cone[1]", 148),
    ("turn[1][2]", "turn[1 * 4 + 2]", 184),
    ("turn_last[2]", "turn_last[2]", 200),
    ("rows[1][1][3]", "rows[1 * 8 + 1 * 4 + 3]", 268),
    ("grid[1][39][0]", "grid[(1 * 40 + 39) * 4]", 1536),
    ("odd.narrow", "odd.narrow", 1560),
    ("pair[1]", "pair[1]", 1570),
    ("flags.low_high", "flags.low_high", 1584),
]


class Rust:
    name = "rust"

    @staticmethod
    def size(struct):
        return f"std::mem::size_of::<{struct}>()"

    @staticmethod
    def offset(struct, path):
        return f"{{ let s = {struct}::default(); addr_of!(s.{path}) as usize - addr_of!(s) as usize }}"

    @staticmethod
    def run(folder, source, expressions, statements=""):
        (folder / "shaders.rs").write_text(source, encoding="ascii")
        body = statements + "".join(f"show({each});\n" for each in expressions)
        show = 'fn show<T: std::fmt::Display>(value: T) { println!("{}", value); }'
        main = f"mod shaders; use shaders::*; use std::ptr::addr_of; {show} fn main() {{ {body} }}"
        (folder / "main.rs").write_text(main, encoding="ascii")
        run(need("rustc"), "-D", "warnings", "-o", folder / "main.exe", folder / "main.rs")
        return run(folder / "main.exe").stdout.split("\n")[:-1]


class CSharp:
    name = "csharp"

    @staticmethod
    def size(struct):
        return f"Agreed(sizeof({struct}), Marshal.SizeOf(typeof({struct})))"

    @staticmethod
    def offset(struct, path):
        if path.isidentifier():
            return f'Marshal.OffsetOf(typeof({struct}), "{path}")'
        # As an integer and as a float, 32767 has bits in its first two bytes.
        return f"Changed(s => (({struct}*)s)->{path} = 32767)"

    @staticmethod
    def run(folder, source, expressions, statements=""):
        (folder / "Shaders.cs").write_text(source, encoding="ascii")
        body = statements + "".join(f"Console.WriteLine({each});\n" for each in expressions)
        (folder / "Main.cs").write_text(
            """using System; using System.Runtime.InteropServices; using static CookedShaders;
            static unsafe class Program {
                static int Agreed(int one, int other) => one == other ? one : -1;
                static int Changed(Action<IntPtr> write) {
                    var bytes = new byte[4096];
                    fixed (byte* start = bytes) write((IntPtr)start);
                    return Array.FindIndex(bytes, each => each != 0) / 2 * 2;
                }
                static void Main() { Console.OutputEncoding = new System.Text.UTF8Encoding(false); BODY }
            }""".replace("BODY", body)
        )
        sources = folder / "Main.cs", folder / "Shaders.cs"
        run(need("mcs"), "-unsafe", "-warnaserror", f"-out:{folder / 'main.exe'}", *sources)
        return run(need("mono"), folder / "main.exe").stdout.split("\n")[:-1]


@pytest.fixture(params=[Rust, CSharp], ids=lambda each: each.name)
def language(request):
    return request.param


@pytest.fixture(scope="module")
def cooked(tmp_path_factory, workers):
    project = Project(tmp_path_factory.mktemp("languages"), workers)
    project.write("all.hlsl", EVERYTHING)
    project.write("names.hlsl", NAMES)
    modern = {"source": "all.hlsl", "stages": {"pixel": "PS"}, "native_16bit": True, "hlsl_version": 2021}
    shaders = {"all": modern | {"permutations": {"MODE": ["-1", "1"]}}, "twin": modern | {"defines": {"MODE": 2}}}
    for name in ODD_NAMES:
        shaders[name] = {"source": "names.hlsl", "stages": {"pixel": "PS"}, "permutations": {"N": [1, 2]}}
    for seed in range(8):
        buffer = RandomBuffer(random.Random(seed), "cbuffer" if seed % 2 else "StructuredBuffer")
        project.write(f"random{seed}.hlsl", buffer.source())
        shaders[f"random{seed}"] = {"source": f"random{seed}.hlsl", "stages": {"compute": "CS"}}
    project.manifest(**shaders)
    project.cook(vulkan="1.2")
    return project


def layouts_in_the_headers(library):
    """Yields each struct's name, size and members, for the shaders whose names stay as they are."""
    for name in library.keys() - ODD_NAMES:
        [stage] = library[name].permutation().stages.values()
        header = stage.header
        for each in header.descriptors:
            if each.name in ("Frame", "Lamps", "Data"):
                yield f"{name}_{each.name}", each.stride or each.size, each.members
        for each in filter(None, (header.push_constants, *header.addressed_structs)):
            yield f"{name}_{each.name}", each.size, each.members


def test_every_size_and_offset_is_that_of_the_headers(cooked, language, tmp_path):
    library, wanted = cooker.Library(cooked.out), {}
    for struct, size, members in layouts_in_the_headers(library):
        wanted[language.size(struct)] = size
        wanted |= {language.offset(struct, each.name): each.offset for each in members}
    assert language.size("all_Far") in wanted
    # The C header's assertions also reach the nested structs.
    in_c = cooker.host_header(library)
    for struct, member, offset in re.findall(r"offsetof\(((?:all|random)\w+), (\w+)\) == (\d+)", in_c):
        wanted.setdefault(language.offset(struct, member.rstrip("_")), int(offset))
    for struct, size in re.findall(r"sizeof\(((?:all|random)\w+)\) == (\d+)", in_c):
        wanted.setdefault(language.size(struct), int(size))
    for in_rust, in_csharp, offset in PLACES:
        wanted[language.offset("twin_Frame", in_rust if language is Rust else in_csharp)] = offset
    printed = language.run(tmp_path, cooker.host_header(library, language=language.name), wanted)
    assert dict(zip(wanted, map(int, printed), strict=True)) == wanted


def test_constants_shared_structs_and_odd_names(cooked, language, tmp_path):
    file = tmp_path / ("generated.rs" if language is Rust else "generated.cs")
    assert "Varies in 'a' differs" in cooked.cli("codegen", "out", "-o", file).stderr
    wanted = {
        "all_AXIS_MODE_minus1": "-1",
        "all_Lamps_REGISTER": "3",
        "all_Lamps_SPACE": "1",
        "all_Steps_ID": "7",
        "n9_lives_NAME": "9_lives",
        "gr___e___u0041___NAME": ODD_NAMES[3],
        language.size("a_Varies_variant2"): "32",
        language.offset("a_C", "fn_" if language is Rust else "fn"): "0",
        language.offset("a_C", "object" if language is Rust else "object_"): "44",
        "shared.time": "2",
    }
    statements = {
        Rust: "let shared: all_Frame = twin_Frame { time: 2.0, ..Default::default() };",
        CSharp: "all_Frame shared = new twin_Frame { time = 2 };",
    }
    assert language.run(tmp_path, file.read_text(), wanted, statements[language]) == list(wanted.values())


def test_an_array_of_structs_in_csharp_checks_its_bounds(cooked, tmp_path):
    source = cooker.host_header({"all": cooker.Library(cooked.out)["all"]}, language="csharp")
    statements = """var frame = new all_Frame(); var caught = 0;
        foreach (var index in new[] {-1, 0, 1, 2})
            try { frame.lamps[index].on = 1; } catch (IndexOutOfRangeException) { caught++; }"""
    assert CSharp.run(tmp_path, source, ["caught", "frame.lamps[1].on", "frame.lamps_last.on"], statements) == list(
        "210"
    )


def test_rust_structs_are_packed_only_where_they_must_be(cooked):
    source = cooker.host_header({"all": cooker.Library(cooked.out)["all"]}, language="rust")
    packed = re.findall(r"packed\((\d)\).*\n.*\n *pub struct (\w+)", source)
    assert ("4", "all_Frame_odd") in packed
    assert "all_Lamps" not in dict(map(reversed, packed))


def test_the_flag_beats_the_suffix_and_an_unknown_language_is_refused(cooked, tmp_path):
    cooked.cli("codegen", "out", "--language", "rust", "--prefix", "game_", "-o", tmp_path / "shaders.cs")
    assert "pub struct game_all_Frame {" in (tmp_path / "shaders.cs").read_text()
    with pytest.raises(cooker.NotFoundError, match="did you mean 'csharp'"):
        cooker.host_header({}, language="sharp")
