"""The FxCompile items of a Visual C++ project."""

import pytest

import cooker
from support.project import place

PROJECT = r"""<?xml version="1.0" encoding="utf-8"?>
<Project xmlns="http://schemas.microsoft.com/developer/msbuild/2003">
  <ItemGroup Label="ProjectConfigurations">
    <ProjectConfiguration Include="Debug|x64" /><ProjectConfiguration Include="Release|Win32" />
    <ProjectConfiguration Include="Release|x64" />
  </ItemGroup>
  <Import Project="$(VCTargetsPath)\Microsoft.Cpp.Default.props" />
  <Import Project="absent.props" Condition="Exists('absent.props')" />
  <ItemGroup>
    <FxCompile Include="Shaders\*CS.hlsl" Exclude="Shaders\OldCS.hlsl" />
    <FxCompile Update="Shaders\WideCS.hlsl" PreprocessorDefinitions="%(PreprocessorDefinitions);X=8" />
    <FxCompile Include="SHADERS\Look.hlsl">
      <ShaderType Condition="'$(Configuration)|$(Platform)' == 'release|X64' or $(Always)">Pixel</ShaderType>
      <ExcludedFromBuild Condition="!('$(Configuration)' != 'Debug')">true</ExcludedFromBuild>
      <EntryPointName>%(Filename)Main</EntryPointName>
      <AdditionalOptions>/Zpr /D "GAIN=1 + 1" /Zi %(AdditionalOptions)</AdditionalOptions>
    </FxCompile>
    <ProjectReference Include="..\Engine\Engine.vcxproj" />
  </ItemGroup>
  <ImportGroup><Import Project="..\Sheets\Shaders.props" /></ImportGroup>
</Project>
"""
SHEET = r"""<Project>
  <PropertyGroup><Always>false</Always></PropertyGroup>
  <Choose>
    <When Condition="'$(Configuration)' == 'Debug' and 2.10 &gt; 2.9"><PropertyGroup><Y>2</Y></PropertyGroup></When>
    <Otherwise><PropertyGroup><Y>4</Y></PropertyGroup></Otherwise>
  </Choose>
  <ItemDefinitionGroup><FxCompile>
    <ShaderType>Compute</ShaderType><ShaderModel>5.0</ShaderModel>
    <PreprocessorDefinitions>X=1;Y=$(Y);Z=$(Depth);%(PreprocessorDefinitions)</PreprocessorDefinitions>
    <AdditionalIncludeDirectories>$(MSBuildThisFileDirectory)..\include</AdditionalIncludeDirectories>
  </FxCompile></ItemDefinitionGroup>
</Project>
"""
ENGINE = r"""<Project>
  <Import Project="$(VCTargetsPath)\Microsoft.Cpp.Default.props" />
  <Import Project="$([MSBuild]::GetDirectoryNameOfFileAbove($(ProjectDir), Game.sln))\Sheets\Shaders.props" />
  <ItemGroup><FxCompile Include="BlurCS.hlsl" /><ProjectReference Include="..\Game\Game.vcxproj" /></ItemGroup>
</Project>
"""


@pytest.fixture
def game(project):
    project.write("Game.sln", "")
    project.write("Directory.Build.props", "<Project><PropertyGroup><Depth>3</Depth></PropertyGroup></Project>")
    project.write("Sheets/Shaders.props", SHEET.encode("utf-16"))
    project.write("Engine/Engine.vcxproj", ENGINE)
    project.write("include/main.hlsli", "[numthreads(X, Y, Z)] void main() {}")
    for name in ("Game/Shaders/BlurCS", "Game/Shaders/WideCS", "Game/Shaders/OldCS", "Engine/BlurCS"):
        project.write(f"{name}.hlsl", '#include "main.hlsli"')
    project.write("Game/Shaders/Look.hlsl", "float4x4 M; float4 LookMain() : SV_Target { return M[GAIN]; }")
    return project.write("Game/Game.vcxproj", ("\ufeff" + PROJECT.replace("\n", "\r\n")).encode())


def cooked(project, game, *options):
    assert "warning" not in project.cli("import", "msbuild", game, "-o", "imported", *options).stderr
    project.cli("cook", "-c", "imported/cooker.yaml")
    library = cooker.Library(project.root / "imported/out")
    return {name: next(iter(shader.permutation().stages.values())).header for name, shader in library.items()}


def test_definitions_conditions_sheets_and_references(project, game):
    headers = cooked(project, game)
    assert {name: each.workgroup_size for name, each in headers.items()} == {
        **{"Engine/BlurCS": (1, 4, 3), "Game/BlurCS": (1, 4, 3)},
        **{"WideCS": (8, 4, 3), "Look": None},
    }
    assert (headers["Look"].entry_point, headers["Look"].descriptors[0].members[0].row_major) == ("LookMain", True)


def test_another_configuration_and_a_property(project, game):
    headers = cooked(project, game, "--configuration", "debug", "--property", "Depth=1")
    assert ("Look" in headers, headers["WideCS"].workgroup_size) == (False, (8, 2, 1))
    assert (
        "did you mean 'Debug|x64'"
        in project.cli("import", "msbuild", game, "-o", "x", "--configuration", "Debug|x86", ok=2).stderr
    )


@pytest.mark.parametrize(
    ("old", "new", "line", "message"),
    [
        ("Exists('absent.props')", "$([System.IO.File]::Exists('a'))", 8, "counts as false"),
        ("Exists('absent.props')", "true", 8, "cannot find 'absent.props'"),
        (";X=8", ";X=$(Y.ToUpper())", 10, "only MSBuild can work out a part"),
        ("/Zi", "/Gis", 12, "/Gis is dropped"),
        (">Pixel<", ">Effect<", 12, "Look.hlsl is left out"),
    ],
)
def test_what_cannot_be_carried_over_is_said(project, game, old, new, line, message):
    project.write("Game/Game.vcxproj", PROJECT.replace(old, new))
    [warning] = cooker.import_project("msbuild", game, project.root / "imported").warnings
    assert (place(warning), message in warning.message) == (("Game.vcxproj", line), True)


@pytest.mark.parametrize(
    ("old", "new", "line", "message"),
    [
        ("</ImportGroup>", "", 21, "bad XML"),
        ("Look.hlsl", "Gone.hlsl", 12, "cannot find the source"),
        ("<Project ", "<!DOCTYPE a []><Project ", 2, "not have a DOCTYPE"),
    ],
)
def test_a_wrong_file_is_named(project, game, old, new, line, message):
    project.write("Game/Game.vcxproj", PROJECT.replace(old, new))
    with pytest.raises(cooker.ProjectError, match=f"Game.vcxproj:{line}: error: .*{message}"):
        cooker.import_project("msbuild", game, project.root / "imported")
