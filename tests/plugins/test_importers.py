"""What the importers write cooks unedited."""

import pytest

import cooker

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
    META_PS(true, FEATURE_LEVEL_SM6)
    void PS_TooNew() {}
"""
COMMON = """
    #define META_VS(visible, level)
    #define META_PS(visible, level)
    #define META_CS(visible, level)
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


def test_shadermake(project):
    project.write("blur.hlsl", "[numthreads(X, Y, 1)] void main() {}\n[numthreads(Y, X, 1)] void Other() {}")
    project.write("sub/extra.hlsl", "Texture2D T : register(t3); float4 main() : SV_Target { return T.Load(0); }")
    project.write("shaders.cfg", SHADERMAKE.replace("\n", "\r\n"))
    library = cook_import(project, "shadermake", "shaders.cfg", "-D", "WITH_EXTRAS")
    assert list(library) == ["blur", "blur_Other_wide", "effects/extra"]
    assert (sizes(library["blur"]), sizes(library["blur_Other_wide"])) == ([(1, 3), (1, 4), (2, 3), (2, 4)], [(1, 8)])
    assert library["effects/extra"].permutation().stages["pixel"].header.descriptors[0].binding == 203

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
        ("flax", "a.shader", "\nMETA_PS(true, FEATURE_LEVEL_9)\nvoid f() {}", "no feature level"),
        ("flax", "a.shader", "META_PS(true, AUTO)\nMETA_PERMUTATION_2(A=1)\nvoid f() {}", "needs 2"),
    ],
)
def test_a_wrong_line_is_named(project, importer, file, text, message):
    with pytest.raises(cooker.ProjectError, match=f"{file}:2: error: .*{message}"):
        cooker.import_project(importer, project.write(file, text), project.root / "imported")
    assert not (project.root / "imported").exists()
