"""Files as people really save them, and the preprocessor."""

import codecs

import pytest

from support.project import place

INCLUDE = "// Größe\n#pragma once\nfloat4 Tint() { return 0.5; }"
SOURCE = '// Größe\n#include "lib/tint.hlsli"\nfloat4 PS() : SV_Target\n{\n    return Tint();\n}'
SAVES = {
    "BOM": lambda text: codecs.BOM_UTF8 + text.encode(),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "UTF-16 LE": lambda text: codecs.BOM_UTF16_LE + text.replace("\n", "\r\n").encode("utf-16-le"),
    "UTF-16 BE": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "cp1252": lambda text: text.encode("cp1252"),
}


@pytest.fixture
def clean(project):
    project.write("lib/tint.hlsli", INCLUDE)
    return project.stages(SOURCE)["pixel"].module


@pytest.mark.parametrize("save", SAVES.values(), ids=SAVES)
def test_every_encoding_gives_the_same_module_and_lines(project, any_compiler, clean, save):
    project.write("lib/tint.hlsli", save(INCLUDE))
    project.write("main.hlsl", save(SOURCE))
    project.write("main.yaml", save("# Größe\n" + (project.src / "main.yaml").read_text()))
    assert project.stages()["pixel"].module == clean
    project.write("lib/tint.hlsli", save(INCLUDE.replace("0.5", "\nmissing")))
    assert place(project.error()) == ("tint.hlsli", 4)


@pytest.mark.parametrize(
    "include", ['"lib\\tint.hlsli"', '"LIB/Tint.hlsli"', "<lib/tint.hlsli>", '"lib/../lib/tint.hlsli"']
)
def test_spellings_of_an_include_count_as_one_file(project, any_compiler, clean, include):
    assert project.stages(f"#include {include}\n{SOURCE}")["pixel"].module == clean


def test_the_search_order(project, any_compiler):
    for folder in ("", "first/", "second/"):
        project.write(f"{folder}which.hlsli", f"#error in /{folder}")
    project.settings["include_dirs"] = ["src/first", "src/second"]
    assert project.error('#include "which.hlsli"\nvoid PS() {}').message.replace(" ", "").endswith("in/")
    assert "first" in project.error("#include <which.hlsli>\nvoid PS() {}").message
    assert (
        "second" in project.error('#include "e/which.hlsli"\nvoid PS() {}', include_aliases={"e": "src/second"}).message
    )


def test_an_include_looks_beside_its_includer(project, any_compiler):
    project.write("a/outer.hlsli", '#include "value.hlsli"')
    project.write("a/value.hlsli", "#define A 1")
    project.write("b/outer.hlsli", '#include "value.hlsli"')
    project.write("b/value.hlsli", "#define B 2")
    header = project.header('#include "a/outer.hlsli"\n#include "b/outer.hlsli"\n[numthreads(A, B, 1)] void CS() {}')
    assert header.workgroup_size == (1, 2, 1)


def test_include_faults(project, any_compiler):
    project.write("a.hlsli", '#include "b.hlsli"')
    project.write("b.hlsli", '#include "a.hlsli"')
    assert "a.hlsli -> b.hlsli" in project.error('#include "a.hlsli"\nvoid PS() {}').message
    error = project.error('\n#include "nowhere.hlsli"\nvoid PS() {}')
    assert (place(error), error.message) == (("main.hlsl", 2), "cannot find the include 'nowhere.hlsli'")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("// x\n".encode("utf-16-le"), "NUL bytes"),
        ("// 表\nfloat x;\n".encode("shift_jis"), "legacy code page"),
        ('#include "色.hlsli"\n'.encode("shift_jis"), "its name is in a legacy code page"),
    ],
)
def test_an_ambiguous_file_is_refused_with_the_cause(project, data, message):
    project.write("odd.hlsli", data)
    assert message in project.error('#include "odd.hlsli"\nvoid PS() {}').message


def test_a_pasted_no_break_space_is_named(project):
    error = project.error("float4 PS() : SV_Target\n{\n    return\u00a01;\n}")
    assert (place(error), "no-break space" in error.message) == (("main.hlsl", 3), True)


def test_named_values_work_in_conditions(project, any_compiler):
    source = "#if QUALITY == HIGH\n#define N 8\n#else\n#define N 2\n#endif\n[numthreads(N, 1, 1)] void CS() {}"
    project.add(source, permutations={"QUALITY": ["LOW", "HIGH"]})
    sizes = [project.stages(choices={"QUALITY": each})["compute"].header.workgroup_size[0] for each in ("LOW", "HIGH")]
    assert sizes == [2, 8]


def test_a_named_value_that_the_source_defines_keeps_its_number(project):
    project.add(
        "#define LOW 3\n#define HIGH 5\n[numthreads(Q, 1, 1)] void CS() {}", permutations={"Q": ["HIGH", "LOW"]}
    )
    assert project.header().workgroup_size == (5, 1, 1)


def test_a_named_value_may_be_a_type(project):
    project.add("RWBuffer<T> B; [numthreads(1, 1, 1)] void CS() { B[0] = 1; }", permutations={"T": ["uint", "float"]})
    assert project.header().descriptors[0].sampled_type == "uint"


def test_a_stages_own_defines(project):
    stages = {"vertex": {"entry": "VS", "defines": {"IN_VERTEX": True}}, "pixel": "PS"}
    source = """
        #if IN_VERTEX
        float4 VS() : SV_Position { return 0; }
        #else
        float4 PS() : SV_Target { return 0; }
        #endif
    """
    project.add(source, stages=stages)
    assert list(project.stages()) == ["vertex", "pixel"]


def test_what_glslangs_preprocessor_garbles(project):
    header = project.header("""
        #if 0
        #error don't
        #endif
        #if 3 > 1u
        RWBuffer<float> B;
        [numthreads('A', 1, 1)] void CS() { B[0] = 1.#INF; }
        #endif
    """)
    assert header.workgroup_size == (65, 1, 1)
    assert "0x1p+128" in project.stages()["compute"].disassemble()


def test_a_missing_entry_point_names_the_nearest(project, any_compiler):
    project.add("float4 PSMain() : SV_Target { return 0; }", stages={"pixel": "PsMain"})
    error = project.error()
    assert "did you mean 'PSMain'" in error.message
    assert place(error)[0] == "main.yaml"


def test_a_debug_build_has_the_sources_and_their_lines(project, any_compiler):
    project.write("lib/tint.hlsli", "cbuffer C { float4 K; };\n\n\nfloat4 Tint() { return sin(K); }")
    text = project.stages(SOURCE, debug_info=True, optimize="none")["pixel"].disassemble()
    string = next(line.split()[0] for line in text.splitlines() if 'OpString "lib/tint.hlsli"' in line)
    assert f"OpLine {string} 4 0" in text
    assert "return sin(K);" in text
    assert str(project.root.parent) not in text
