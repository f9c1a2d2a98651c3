"""What the importers write cooks unedited."""

import random

import pytest

import cooker
from support.packing import RandomBuffer
from support.plain_dxc import as_shadermake_calls_it, layout_in
from support.tools import need_plugin

FLAX = """
    #include "./Game/Common.hlsl"
    META_VS(true, FEATURE_LEVEL_ES2)
    float4 VS(float4 p : POSITION) : SV_Position { return p * Scale; }

    // META_PS(true, FEATURE_LEVEL_ES2) in a comment marks nothing
    #if _CS_Blur
    META_CS(true, FEATURE_LEVEL_SM5)
    META_PERMUTATION_2(X=2, Y=1)
    META_PERMUTATION_1(X=4)
    [numthreads(X, FEATURE_LEVEL, 1)]
    void CS_Blur() {}
    #endif

    META_PS(false, FEATURE_LEVEL_ES2)
    void PS_Hidden() {}
    META_PS(true, FEATURE_LEVEL_ES2)
    META_FLAG(Hidden)
    void PS_Flagged() {}
    META_PS(true, FEATURE_LEVEL_SM6)
    void PS_TooNew() {}
"""
COMMON = """
    #define META_VS(visible, level)
    #define META_PS(visible, level)
    #define META_CS(visible, level)
    #define META_FLAG(flag)
    #define META_PERMUTATION_1(a)
    #define META_PERMUTATION_2(a, b)
    cbuffer Data : register(b0) { float Scale; };
"""
SHADERMAKE = """\
// a comment
blur.hlsl -T cs -D X={1,2} -D Y={3,4}
blur.hlsl -T cs -E Other -s _wide -D X=8 -D Y
#ifdef WITH_EXTRAS
sub\\extra.hlsl -T ps -o effects
#else
absent.hlsl -T ps
#endif
"""


def cook_import(project, importer, path, *options):
    project.cli("import", importer, project.src / path, "-o", "imported", *options)
    project.cli("cook", "-c", "imported/cooker.yaml")
    return cooker.Library(project.root / "imported/out")


def sizes(shader):
    return [each.stages["compute"].header.workgroup_size[:2] for each in shader]


def test_flax(project):
    project.write("Game.flaxproj", '{"Name": "Game", "References": [],}')
    project.write("Source/Shaders/Common.hlsl", COMMON)
    project.write("Source/Shaders/Post/Blur.shader", FLAX)
    library = cook_import(project, "flax", ".")
    assert list(library) == ["Post/Blur.CS_Blur", "Post/Blur.VS"]
    assert [each.defines for each in library["Post/Blur.CS_Blur"]] == [{"X": "2", "Y": "1"}, {"X": "4"}]
    assert sizes(library["Post/Blur.CS_Blur"]) == [(2, 4), (4, 4)]
    header = library["Post/Blur.VS"].permutation().stages["vertex"].header
    assert (header.vulkan, header.descriptors[0].descriptor_type) == ("1.0", "uniform_buffer_dynamic")
    options = cooker.load_config(project.root / "imported/cooker.yaml").options
    assert (options.draw_ids, options.hlsl_version) == ("vulkan", 2018)


def test_shadermake(project):
    project.write("blur.hlsl", "[numthreads(X, Y, 1)] void main() {}\n[numthreads(Y, X, 1)] void Other() {}")
    project.write("sub/extra.hlsl", "Texture2D T : register(t3); float4 main() : SV_Target { return T.Load(0); }")
    project.write("shaders.cfg", SHADERMAKE.replace("\n", "\r\n"))
    library = cook_import(project, "shadermake", "shaders.cfg", "-D", "WITH_EXTRAS")
    assert list(library) == ["blur", "blur_Other_wide", "effects/extra"]
    assert (sizes(library["blur"]), sizes(library["blur_Other_wide"])) == ([(1, 3), (1, 4), (2, 3), (2, 4)], [(1, 8)])
    assert library["effects/extra"].permutation().stages["pixel"].header.descriptors[0].binding == 203
    assert "draw_ids: vulkan" in (project.root / "imported/cooker.yaml").read_text()

    (project.root / "imported/cooker.yaml").write_text("edited by hand")
    assert (
        "--force"
        in project.cli("import", "shadermake", "src/shaders.cfg", "-o", "imported", "-D", "WITH_EXTRAS", ok=2).stderr
    )


@pytest.mark.parametrize(
    ("importer", "file", "text", "message"),
    [
        ("shadermake", "a.cfg", "\na.hlsl -T zs", "unknown profile"),
        ("shadermake", "a.cfg", "\na.hlsl -T ps -D X={1,2", "brace"),
        ("shadermake", "a.cfg", "\n#if 1\na.hlsl -T ps", "no #endif"),
        ("shadermake", "a.cfg", "\na.hlsl -T ps -m 65", "like 6_5"),
        ("flax", "a.shader", "\nMETA_PS(true, FEATURE_LEVEL_9)\nvoid f() {}", "not a feature level"),
        ("flax", "a.shader", "META_PS(true, AUTO)\nMETA_PERMUTATION_2(A=1)\nvoid f() {}", "needs 2"),
    ],
)
def test_a_wrong_line_is_named(project, importer, file, text, message):
    with pytest.raises(cooker.ProjectError, match=f"{file}:2: error: .*{message}"):
        cooker.import_project(importer, project.write(file, text), project.root / "imported")
    assert not (project.root / "imported").exists()


UNPLACED = """
Texture2D Unused;
struct Particle { float3 at; float4 color; half fade; double mass; double2 pair; };
AppendStructuredBuffer<Particle> Born : register(u1);
Texture2D Far : register(t2, space9), Near : register(t0), Spaced : register(space3);
float4 Loose;
[[vk::counter_binding(7)]] ConsumeStructuredBuffer<uint> Free : register(u0, space3);
RWStructuredBuffer<float4> Out : register(u4, space1);
SamplerState Linear;
[numthreads(1, 1, 1)] void main()
{
    Born.Append((Particle)0);
    Out[Out.IncrementCounter()] = Far.Load(0) + Near.SampleLevel(Linear, 0, 0) + Spaced.Load(0) + Loose
        + Free.Consume();
}
"""


def imported_stage(project, source, *arguments):
    project.write("a.hlsl", source)
    config = project.write("a.cfg", "a.hlsl -T cs")
    found = cooker.import_project("shadermake", config, project.root / "imported", arguments=arguments, overwrite=True)
    result = project.run(cooker.load_config(project.root / "imported/cooker.yaml"))
    assert (result.ok, found.warnings) == (True, [])
    return cooker.Bundle(result.bundles[0], in_memory=True)["a"].permutation().stage("compute")


@pytest.mark.parametrize("shifts", [(100, 200, 300, 400), (128, 0, 256, 384)])
def test_shadermakes_bindings_are_those_of_its_own_dxc_arguments(project, shifts):
    need_plugin("dxc")
    arguments = [f"--{kind}RegShift={shift}" for kind, shift in zip("stbu", shifts, strict=True)]
    source = UNPLACED
    theirs = layout_in(as_shadermake_calls_it(source, "cs", shifts=shifts))
    assert len(theirs) == 11
    assert layout_in(imported_stage(project, source, *arguments).spirv) == theirs


@pytest.mark.parametrize("seed", range(24))
def test_shadermakes_offsets_for_random_structs(project, seed):
    need_plugin("dxc")
    source = (
        RandomBuffer(random.Random(seed), ("cbuffer", "StructuredBuffer")[seed % 2]).source().replace("CS()", "main()")
    )
    ours, theirs = (["--matrixRowMajor"], ["-Zpr"]) if seed % 3 == 0 else ([], [])
    assert layout_in(imported_stage(project, source, *ours).spirv) == layout_in(
        as_shadermake_calls_it(source, "cs", more=theirs)
    )


def test_shadermakes_command_line(project):
    project.write("lib/size.hlsli", "#define SIZE (WIDE * 2)")
    project.write("hlsl/sub/a.hlsl", "#include <size.hlsli>\n[numthreads(SIZE, 1, 1)] void main() {}")
    project.write("a.cfg", "sub/a.hlsl -T cs -D WIDE=1 -m 6_0 -O0 --compilerOptionsSPIRV -ffinite-math-only")
    line = "--platform SPIRV -o theirs --binary --flatten --sourceDir hlsl -DWIDE=4 --vulkanVersion 1.1"
    done = project.cli(
        "import",
        "shadermake",
        "src/a.cfg",
        "-o",
        "imported",
        "-I",
        "lib",
        "--",
        *line.split(),
        env={"COOKER_DXC": "none"},
    )
    assert "a.cfg:1: warning: the option -ffinite-math-only is dropped" in done.stderr
    project.cli("cook", "-c", "imported/cooker.yaml")
    assert sizes(cooker.Library(project.root / "imported/out")["a"]) == [(8, 1)]
    assert "--tRegShift" in project.cli("import", "shadermake", "src/a.cfg", "-o", "x", "--tShift", "1", ok=2).stderr
