"""Generated host code compiles, and puts members where the shaders read them."""

import random
import sys

import pytest

import cooker
from support.packing import RandomBuffer
from support.tools import need, run

NEWEST = "c++14" if sys.platform == "win32" else "c++20"  # .ci/windows has GCC 5
LANGUAGES = [("cc", "c", "c99"), ("cc", "c", "c11"), ("c++", "c++", NEWEST)]


def run_program(folder, header, body, language=LANGUAGES[0]):
    (folder / "shaders.h").write_text(header, encoding="utf-8")
    (folder / "main.c").write_text(f'#include <stdio.h>\n#include "shaders.h"\nint main(void) {{ {body} return 0; }}\n')
    compiler, kind, standard = language
    flags = ["-x", kind, f"-std={standard}", "-Wall", "-Wextra", "-Wpedantic", "-Werror"]
    run(need(compiler), *flags, folder / "main.c", "-o", folder / "main")
    return run(folder / "main").stdout.split()


@pytest.mark.parametrize("language", LANGUAGES, ids=lambda each: each[2])
def test_the_samples(samples, tmp_path, language):
    header = cooker.host_header(cooker.Library(samples))
    sizes = "sizeof(lit_Frame)", "offsetof(lit_Material, Metallic)", "sizeof(particles_Particles)"
    body = "".join(f'printf("%d ", (int){each});' for each in sizes)
    assert run_program(tmp_path, header, body, language) == ["336", "32", "28"]


@pytest.mark.parametrize("seed", range(8))
def test_the_static_assertions_hold_for_random_structs(project, tmp_path, seed):
    project.stages(RandomBuffer(random.Random(seed), "cbuffer" if seed % 2 else "StructuredBuffer").source())
    header = cooker.host_header(cooker.Library(project.out))
    assert header.count("offsetof(") > 0
    assert run_program(tmp_path, header, "", LANGUAGES[seed % 3]) == []


@pytest.mark.parametrize("language", LANGUAGES, ids=lambda each: each[2])
def test_any_name_still_compiles(project, tmp_path, language):
    project.write(
        "main.hlsl",
        "cbuffer C { float restrict, concept, _Bool, NULL, stdin, restrict_; };\n"
        "float4 PS() : SV_Target { return restrict + VALUE; }",
    )
    shader = {"source": "main.hlsl", "stages": {"pixel": "PS"}, "permutations": {"VALUE": ["-1", "1", "1.0", "(2)"]}}
    project.manifest(**dict.fromkeys(("9 lives */ #error", "9_lives", "größe", "??/", "int"), shader))
    project.cook()
    assert run_program(tmp_path, cooker.host_header(cooker.Library(project.out)), "", language) == []


@pytest.mark.parametrize("language", LANGUAGES, ids=lambda each: each[2])
def test_a_member_with_the_name_of_a_macro_or_a_type(project, tmp_path, language):
    project.write(
        "main.hlsl",
        "struct S { float x; }; cbuffer C { float a_NAME, b_NAME, a_AXIS_N_1, a_C; S s; float a_C_s; };\n"
        "float4 PS() : SV_Target { return a_NAME + N; }",
    )
    shader = {"source": "main.hlsl", "stages": {"pixel": "PS"}, "permutations": {"N": [1, 2]}}
    project.manifest(a=shader, b=shader)
    project.cook()
    body = 'printf("%s %d", a_NAME, (int)offsetof(a_C, b_NAME_2));'
    assert run_program(tmp_path, cooker.host_header(cooker.Library(project.out)), body, language) == ["a", "4"]


def test_a_struct_that_differs_between_permutations_is_said_to(project):
    project.add(
        "cbuffer C { float4 a[N]; float b; }; float4 PS() : SV_Target { return b; }", permutations={"N": [1, 2]}
    )
    project.cook()
    assert "differs" in project.cli("codegen", "out", "-o", "shaders.h").stderr
    text = (project.root / "shaders.h").read_text()
    assert "N=1" in text
    assert "N=2" in text


@pytest.mark.parametrize("language", LANGUAGES, ids=lambda each: each[2])
def test_a_struct_that_shaders_share_is_written_once_and_keeps_each_name(project, tmp_path, language):
    project.write(
        "main.hlsl",
        "struct Lamp { float3 at; float range; }; cbuffer Frame { Lamp lamps[2]; float time; };"
        "cbuffer Other { Lamp lamps2[2]; float more; }; float4 PS() : SV_Target { return time + more; }",
    )
    project.manifest(**{name: {"source": "main.hlsl", "stages": {"pixel": "PS"}} for name in "abc"})
    project.cook()
    header = cooker.host_header(cooker.Library(project.out))
    assert header.count("typedef struct") == 3
    body = 'struct c_Frame frame; b_Frame *same = &frame; printf("%d", (int)(sizeof *same + sizeof(c_Frame_lamps)));'
    assert run_program(tmp_path, header, body, language) == ["64"]
