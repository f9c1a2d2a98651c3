"""An engine that has nothing but the installed package."""

from pathlib import Path

import pytest

from support.project import REPOSITORY
from support.tools import need, run

GAME = """
#include <cstdio>
#include <cooker_vulkan.h>
#include "shaders.h"
extern "C" const unsigned char main_bundle[];
extern "C" const size_t main_bundle_size;
int main()
{
    const CookerBundle *bundle;
    const CookerStageSet *set;
    CookerDefine level = {main_AXIS_LEVEL, "2"};
    CookerVkSpecialization room;
    if (cooker_open(main_bundle, main_bundle_size, nullptr, &bundle) ||
        cooker_load_by_name(bundle, "main", &level, 1, &set))
        return 1;
    const VkSpecializationInfo *info = cooker_vk_specialize(&set->stages[1], &room);
    bool has_its_id = info->pMapEntries[0].constantID == main_LEVEL_ID;
    std::printf("%d %d %d", has_its_id, int(set->stages[1].constants[0].bits), int(sizeof(main_Object)));
}
"""


@pytest.mark.parametrize("way", ["add_subdirectory", "find_package", "install"])
def test_a_cpp_project_builds_against_it(project, gpu, tmp_path, way):
    project.add_small().edit("main.yaml", "permutations:", "specialize: LEVEL\n    permutations:")
    folder = Path(project.cli("runtime").stdout.strip())
    assert not folder.is_relative_to(REPOSITORY / "runtime")
    tool = "Unix Makefiles" if way == "find_package" else "Ninja"
    options = ["-G", tool, f"-DCOOKER_EXECUTABLE={folder.parents[4] / 'bin/cooker'}"][: 3 if way == "install" else 2]
    if way == "install":
        run(need("cmake"), "-S", folder, "-B", tmp_path / "runtime", "-DCOOKER_TOOLS=OFF", "-DCMAKE_BUILD_TYPE=Debug")
        run("cmake", "--build", tmp_path / "runtime")
        run("cmake", "--install", tmp_path / "runtime", "--prefix", tmp_path / "first")
        options.append(f"-DCMAKE_PREFIX_PATH={(tmp_path / 'first').rename(tmp_path / 'moved')}")
    elif way == "find_package":
        options.append(f"-Dcooker_DIR={folder}")
    found = (
        f'add_subdirectory("{folder.as_posix()}" cooker)'
        if way == "add_subdirectory"
        else "find_package(cooker REQUIRED)"
    )
    (project.root / "game.cpp").write_text(GAME)
    (project.root / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.21)
        project(game CXX)
        {found}
        add_executable(game game.cpp)
        target_link_libraries(game PRIVATE cooker::vulkan)
        cooker_add_shaders(game CONFIG cooker.yaml EMBED main.bundle STRUCTS shaders.h)
    """)
    build = tmp_path / "build"
    run(need("cmake"), "-S", project.root, "-B", build, *options)

    def built():
        return run("cmake", "--build", build).stdout, run(build / "game").stdout

    assert built()[1] == "1 2 16"
    project.edit("tint.hlsli", "0.25", "0.3")
    assert "game.cpp" not in built()[0]
    project.edit("main.hlsl", "float4 Offset;", "float4 More, Offset;")
    assert built()[1] == "1 2 32"
    assert "Cooking" not in built()[0]
