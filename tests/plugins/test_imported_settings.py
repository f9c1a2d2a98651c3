"""The manifests that the ShaderMake and MSBuild importers write for each compiler and command line."""

from pathlib import Path
from xml.sax.saxutils import escape

import pytest
import yaml

import cooker
from support.project import place

SOURCE = "[numthreads(1, 1, 1)] void main() {}"
LIBRARY = '[shader("raygeneration")] void Trace() {}'
SM5 = {"hlsl_version": "2018", "shader_model": "5.0"}
SM60 = {"hlsl_version": "2021", "shader_model": "6.0"}
SM65 = {"hlsl_version": "2021", "shader_model": "6.5", "native_16bit": "true"}
OLD_DXC = {"hlsl_version": "2018", "defines": {"__hlsl_dx_compiler": "1"}}
DIALECT = ("compiler", "compiler_args", "hlsl_version", "shader_model", "native_16bit", "short_circuit", "defines")


class Import:
    """`shaders` has the keys of each shader, on top of the config's."""

    def __init__(self, project, importer, file, *arguments, **options):
        self.folder = project.root / "imported"
        result = cooker.import_project(importer, file, self.folder, arguments=arguments, overwrite=True, **options)
        self.warnings = [each.message for each in result.warnings]
        self.places = [place(each) for each in result.warnings]
        config = yaml.load((self.folder / "cooker.yaml").read_bytes(), yaml.BaseLoader)
        [manifest] = config.pop("manifests")
        shaders = yaml.load((self.folder / manifest).read_bytes(), yaml.BaseLoader)["shaders"]
        self.shaders = {name: config | keys for name, keys in shaders.items()}

    def only(self, *keys):
        """Returns these keys of the one shader, or all but its source and stages."""
        [shader] = self.shaders.values()
        return {key: shader[key] for key in keys or shader.keys() - {"source", "stages"} if key in shader}


@pytest.fixture(autouse=True)
def sources(project):
    project.write("a.hlsl", SOURCE)
    project.write("rays.hlsl", LIBRARY)


def shadermake(project, text, *arguments, **options):
    return Import(project, "shadermake", project.write("a.cfg", text), *arguments, **options)


def msbuild(project, body, *arguments):
    return Import(project, "msbuild", project.write("a.vcxproj", f"<Project>\n{body}</Project>"), *arguments)


def item(command, include="a.hlsl"):
    return f'<ItemGroup><CustomBuild Include="{include}"><Command>{escape(command)}</Command></CustomBuild></ItemGroup>'


def files_in(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.yaml")}


@pytest.mark.parametrize(
    ("line", "arguments", "keys"),
    [
        ("", [], SM65),
        ("", ["--hlsl2021"], SM65),
        ("-m 6_1", [], SM60 | {"shader_model": "6.1"}),
        ("-m 6_2", ["-m", "6_0"], SM65 | {"shader_model": "6.2"}),
        ("-m 6_10", [], SM65 | {"shader_model": "6.10"}),
        ("-m 5_0", [], SM60),
        ("", ["-X", "-HV 2018"], SM65 | OLD_DXC),
        ('--compilerOptionsSPIRV "-HV 2021"', ["-X", "/HV 2018"], SM65),
        ("", ["-X", "-HV2017"], SM65 | OLD_DXC | {"defines": {"__hlsl_dx_compiler": "1", "__HLSL_VERSION": "2017"}}),
        ("-m 6_0", ["-X", "-enable-16bit-types -WX"], SM65 | {"shader_model": "6.0"}),
        ("-D A=1", ["-X", "-D A=2 -DB"], SM65 | {"defines": {"A": "2", "B": "1"}}),
        ("--compilerOptionsSPIRV -enable-16bit-types", ["-p", "DXBC"], SM5),
    ],
)
def test_shadermakes_dialect(project, line, arguments, keys):
    result = shadermake(project, f"a.hlsl -T cs {line}", *arguments)
    assert (result.only(*DIALECT), result.warnings) == (keys, [])


def test_shadermakes_compiler_options_become_settings(project):
    options = f"-Zpc -fvk-invert-y -Od -Zi -fspv-target-env=vulkan1.1 -I {project.src.as_posix()}/more"
    result = shadermake(project, "a.hlsl -T cs\nrays.hlsl -T lib", "--matrixRowMajor", "-X", options)
    wanted = {"row_major": "false", "invert_y": "true", "optimize": "none", "debug_info": "true", "vulkan": "1.1"}
    assert {key: result.shaders["a"][key] for key in wanted} == wanted
    assert result.shaders["a"]["include_dirs"] == ["../../src/more"]
    assert "include_dirs: [../src]" in (result.folder / "cooker.yaml").read_text()
    assert (result.shaders["rays.Trace"]["vulkan"], result.places) == ("1.2", [("a.cfg", 2)])


def test_a_define_in_one_lines_options_leaves_the_other_lines_theirs(project):
    result = shadermake(project, "a.hlsl -T cs\na.hlsl -T cs --compilerOptionsSPIRV -DA=2", "-D", "A=1")
    assert result.only("permutations") == {"permutations": {"A": ["1", "2"]}}


def test_shadermake_gives_fxc_no_modern_stage(project):
    result = shadermake(project, "a.hlsl -T cs\na.hlsl -T ms -s _mesh", "-p", "DXBC")
    assert (list(result.shaders), result.places) == (["a"], [("a.cfg", 2)])


def test_a_slang_project_keeps_slang(project):
    result = shadermake(project, "a.hlsl -T cs", "--slang", "-X", "-fp-mode fast -obfuscate")
    assert result.only(*DIALECT) == {"compiler": "slang", "compiler_args": ["-fp-mode", "fast"]}
    assert "-obfuscate is dropped" in result.warnings[-1]


@pytest.mark.parametrize("kind", ["shadermake", "slang", "msbuild"])
def test_an_import_is_the_same_without_dxc_and_slang(project, kind):
    project.write("a.cfg", "a.hlsl -T ms\nrays.hlsl -T lib --compilerOptionsSPIRV -Wno-all")
    project.write("a.vcxproj", f"<Project>{item('dxc -T ms_6_5 a.hlsl & dxc -T lib_6_3 rays.hlsl')}</Project>")
    arguments = ["msbuild", "src/a.vcxproj"] if kind == "msbuild" else ["shadermake", "src/a.cfg"]
    arguments += ["--slang"] if kind == "slang" else []
    here = project.cli("import", *arguments, "-o", "here")
    bare = project.cli("import", *arguments, "-o", "bare", env={"COOKER_DXC": "none", "COOKER_SLANG": "none"})
    assert files_in(project.root / "here") == files_in(project.root / "bare")
    assert here.stderr.replace("here/", "bare/").replace("here\\", "bare\\") == bare.stderr
    assert "imported 2 shaders" in bare.stderr


@pytest.mark.parametrize(
    ("test", "arguments", "holds"),
    [
        ("RT", ["-D", "RT"], True),
        ("RT", [], False),
        ("RT", ["-D", "RT=0"], False),
        ("RT", ["-D", "RT=1"], False),
        ("RT", ["-DRT="], False),
        ("RT", ["-D", "RT", "-D", "RT=0"], True),
        ("RT", ["-X", "-D RT"], False),
        ("RT=0", ["--define=RT=0"], True),
        ("RT=1", ["-D", "RT"], False),
        ("RT // rays", ["-D", "RT"], False),
    ],
)
def test_shadermakes_ifdef_compares_the_whole_option(project, test, arguments, holds):
    result = shadermake(
        project, f"#ifdef\t{test}\na.hlsl -T cs -s _on\n#else\na.hlsl -T cs -s _off\n#endif", *arguments
    )
    assert list(result.shaders) == ["a_on" if holds else "a_off"]
    assert result.places == ([("a.cfg", 1)] if "//" in test else [])


@pytest.mark.parametrize(
    ("test", "define", "holds"),
    [("RT", "RT=0", False), ("RT", "RT=1", False), ("RT=0", "RT=0", True), ("RT", "RT", True)],
)
def test_shadermakes_ifdef_sees_the_commands_own_defines(project, test, define, holds):
    project.write("a.cfg", f"#ifdef {test}\na.hlsl -T cs -s _on\n#endif\na.hlsl -T cs")
    done = project.cli("import", "shadermake", "src/a.cfg", "-o", "imported", "-D", define)
    assert ("a_on" in (project.root / "imported/manifests/a.yaml").read_text()) == holds
    assert "warning" not in done.stderr


@pytest.mark.parametrize("line", ["#endif // #ifdef RT", "a.hlsl -T cs // see the #else"])
def test_a_directive_that_shadermake_finds_in_a_comment_is_refused(project, line):
    with pytest.raises(cooker.ProjectError, match=r"a\.cfg:2: error: ShaderMake reads this whole line as"):
        shadermake(project, f"#if 1\n{line}\n#endif")


def test_a_library_has_the_functions_of_its_includes_and_none_of_its_comments(project):
    project.write("lib/Hits.hlsli", '#include "../rays.hlsl"\n[Shader("miss")]\n[other(1)] void Sky(inout P p) {}')
    project.write(
        "rays.hlsl",
        """
        #include <hits.hlsli>
        #include "absent.hlsli"
        // [shader("miss")] void Old() {}
        /* [shader("anyhit")]
           void Older() {} */
        [shader("compute")] [numthreads(1, 1, 1)] void Clear() {}
        [shader("raygeneration")] // the camera's rays
        void Trace() {}
        """,
    )
    shaders = shadermake(project, "rays.hlsl -T lib", "-I", "lib").shaders
    stages = [{"compute": "Clear"}, {"raygen": "Trace"}, {"miss": "Sky"}]
    assert [each["stages"] for each in shaders.values()] == stages


@pytest.mark.parametrize(
    ("kind", "model", "options", "keys"),
    [
        ("Compute", "", "", SM5),
        ("Pixel", "4.0_level_9_3", "", SM5),
        ("Compute", "5.1", "", SM5 | {"shader_model": "5.1"}),
        ("Compute", "6.0", "/Fd out.pdb", SM60),
        ("Compute", "5.0", "/T cs_6_0", SM60),
        ("Compute", "6.0", "-HV 2018", SM60 | OLD_DXC),
        ("Compute", "6.5", "-enable-16bit-types", SM65),
        ("Mesh", "6.5", "", SM60 | {"shader_model": "6.5", "vulkan": "1.2"}),
        ("Compute", "5.0", "/Od /Zi", SM5 | {"optimize": "none", "debug_info": "true"}),
    ],
)
def test_the_dialect_of_an_fxcompile_item(project, kind, model, options, keys):
    metadata = f'ShaderType="{kind}" ShaderModel="{model}" AdditionalOptions="{options}"'
    result = msbuild(project, f'<ItemGroup><FxCompile Include="a.hlsl" {metadata} /></ItemGroup>')
    assert (result.only(), result.warnings) == (keys, [])


def test_a_shader_for_dxcs_hlsl_2018_cooks_with_dxcs_macro(project):
    project.write("a.hlsl", f"#if defined(__hlsl_dx_compiler) && __HLSL_VERSION == 2017\n{SOURCE}\n#endif")
    assert project.run(
        cooker.load_config(msbuild(project, item("dxc -Tcs_6_0 -HV 2017 a.hlsl")).folder / "cooker.yaml")
    ).ok


SPIRV = SM60 | {"layout": "per_space", "auto_bindings": "dxc", "packing": "dxc", "invert_y": "false"}
SPIRV |= {"draw_ids": "vulkan", "shifts": dict.fromkeys("btsu", "0")}


@pytest.mark.parametrize(
    ("command", "keys"),
    [
        ('dxc.exe -nologo -Tcs_6_0 -E"main" -Qembed_debug -Fo"$(OutDir)%(Filename).cso" "%(FullPath)"', SM60),
        (r'"C:\Program Files (x86)\Kits\bin\FXC.EXE" /t cs_5_0 /e main /Vn g_a %(Identity) > NUL 2>&1', SM5),
        (r'@call "$(Sdk)\dxc" /T cs_5_1 /Fo "$(ProjectDir)out\" "%(CustomBuild.FullPath)" >"a log.txt"', SM60),
        ('cmd /c ""$([Other]::Folder())dxc.exe" -T cs_6_0 "A.HLSL""', SM60),
        ("dxc -T cs_6_0 ^\n  -HV 2018 %(RootDir)%(Directory)%(Filename)%(Extension)", SM60 | OLD_DXC),
        ("dxc a.hlsl /T cs_6_5 -enable-16bit-types /Zpr", SM65 | {"row_major": "true"}),
        ("dxc -T cs_6_0 /Zpr /Zpc a.hlsl", SM60),
        (
            r'fxc /Tcs_5_0 /DA /D B=2 /D "C=1 + 1" -D"D=\"x\" y" /DE=a%3Bb /D "F=a&b" /DG=1^|2 a.hlsl',
            SM5 | {"defines": {"A": "1", "B": "2", "C": "1 + 1", "D": '"x" y', "E": "a;b", "F": "a&b", "G": "1|2"}},
        ),
        (r'fxc /Tcs_5_0 /I "my inc\" /I$(ProjectDir)b a.hlsl', SM5 | {"include_dirs": ["../src/my inc", "../src/b"]}),
        (r"cd /d sub && fxc /Tcs_5_0 /I . ..\a.hlsl", SM5 | {"include_dirs": ["../src/sub"]}),
        ("pushd sub\npopd\nif not exist out mkdir out\nfxc /Tcs_5_0 a.hlsl || exit /b 1", SM5),
        ('set "TOOL=my tools\\dxc.exe"\nset MODEL=6_0\n"%TOOL%" -T cs_%MODEL% a.hlsl', SM60),
        ("echo dxc -T ps_6_0 a.hlsl\nrem a & dxc -T vs_6_0 a.hlsl\n:: dxc -T gs_6_0 a.hlsl\nfxc /Tcs_5_0 a.hlsl", SM5),
        ("setlocal\ncd .\nif %errorlevel% neq 0 goto :end\nif errorlevel 1 exit 1\nfxc /Tcs_5_0 a.hlsl\n:end", SM5),
        ('if "$(Configuration)"=="Debug" (dxc -Tcs_6_0 a.hlsl) else (fxc /Tcs_5_0 a.hlsl)', SM5),
        ("if /i $(Platform) == X64 (\n  dxc -Tcs_6_0 a.hlsl\n) else if a==a (\n  fxc /Tcs_5_0 a.hlsl\n)", SM60),
        ("if not defined NO_SUCH goto old\ndxc -Tcs_6_0 a.hlsl\n:old\nfxc /Tcs_5_0 a.hlsl", SM5),
        ("dxc @options.rsp a.hlsl", SM60 | {"defines": {"A": "1 2"}}),
        ("dxc -spirv -Tcs_6_0 a.hlsl", SPIRV),
        (
            "dxc -spirv -fvk-t-shift 16 0 -fvk-t-shift 16 1 -fvk-use-dx-layout -Tcs_6_0 a.hlsl",
            SPIRV | {"packing": "d3d", "shifts": SPIRV["shifts"] | {"t": "16", "spaces": "2"}},
        ),
        (
            "dxc -spirv -fvk-u-shift 8 all -fspv-target-env=vulkan1.3 -Tms_6_0 a.hlsl",
            SPIRV | {"vulkan": "1.3", "shifts": SPIRV["shifts"] | {"u": "8"}},
        ),
    ],
)
def test_a_custom_command(project, command, keys):
    project.write("options.rsp", '# the profile\r\n-T cs_6_0\r\n-D "A=1 2"'.encode("utf-16"))
    result = msbuild(project, item(command))
    assert (result.only(), result.warnings) == (keys, [])
    assert [Path(each["source"]).name for each in result.shaders.values()] == ["a.hlsl"]


def test_a_call_for_spirv_keeps_dxcs_bindings_unless_a_layout_is_chosen(project):
    project.write(
        "a.hlsl", "RWBuffer<uint> Out : register(u2, space1); [numthreads(1, 1, 1)] void main() { Out[0] = 1; }"
    )
    for arguments, slot in ([], (1, 10)), (["--layout", "per_stage"], (0, 0)):
        result = msbuild(project, item("dxc -spirv -fvk-u-shift 8 all -Tcs_6_0 a.hlsl"), *arguments)
        [bundle] = project.run(cooker.load_config(result.folder / "cooker.yaml")).bundles
        [out] = cooker.Bundle(bundle, in_memory=True)["a"].permutation().stage("compute").header.descriptors
        assert (out.set, out.binding) == slot


def test_each_call_is_a_shader_that_is_named_like_its_output(project):
    command = """
        dxc -Tvs_6_0 -E VS -Fo "$(OutDir)%(Filename)_VS.cso" "%(FullPath)"
        dxc -Tps_6_0 -E PS -Fh $(IntDir)lit.h a.hlsl && dxc -Tps_6_0 -E PS -Fh x.h -Fo dark.ps.cso -DDARK a.hlsl
        dxc -Tcs_6_0 -E One a.hlsl & dxc -Tcs_6_0 -E Two -Fo NUL a.hlsl & dxc -Tcs_6_0 -E Two a.hlsl
        dxc -Tlib_6_3 -exports Trace -Fo scene.lib rays.hlsl
    """
    result = msbuild(project, item(command))
    assert {name: each["stages"] for name, each in result.shaders.items()} == {
        **{"a_VS": {"vertex": "VS"}, "lit": {"pixel": "PS"}, "dark.ps": {"pixel": "PS"}},
        **{"a/a.One": {"compute": "One"}, "a/a.Two": {"compute": "Two"}, "scene.Trace": {"raygen": "Trace"}},
    }
    assert result.warnings == ["the option -exports is dropped"]


def test_definitions_and_configurations_of_custom_items(project):
    project.write("b.hlsl", SOURCE)
    body = """
        <ItemDefinitionGroup>
          <CustomBuild><Command>fxc /T cs_5_0 %(Identity)</Command></CustomBuild>
          <FxCompile><ExcludedFromBuild>true</ExcludedFromBuild></FxCompile>
        </ItemDefinitionGroup>
        <ItemGroup>
          <CustomBuild Include="a.hlsl">
            <Command Condition="'$(Configuration)'=='Debug'">%(Command) /Od</Command>
          </CustomBuild>
          <CustomBuild Include="b.hlsl">
            <ExcludedFromBuild Condition="'$(Configuration)'=='Debug'">true</ExcludedFromBuild>
          </CustomBuild>
          <CustomBuild Include="absent.png"><Command>copy %(Identity) "$(OutDir)"</Command></CustomBuild>
        </ItemGroup>
    """
    release, debug = msbuild(project, body), msbuild(project, body, "--configuration", "Debug")
    assert (list(release.shaders), "optimize" in release.shaders["a"]) == (["a", "b"], False)
    assert (debug.only("optimize"), release.warnings + debug.warnings) == ({"optimize": "none"}, [])


def test_excluded_shaders_come_on_request(project):
    body = '<ItemGroup><FxCompile Include="rays.hlsl" ExcludedFromBuild="true" /></ItemGroup>'
    with pytest.raises(cooker.ProjectError, match=r"a\.vcxproj:2: error: .*add --with-excluded"):
        msbuild(project, body)
    assert list(msbuild(project, body, "--with-excluded").shaders) == ["rays.Trace"]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (item('copy %(Identity) "$(OutDir)"'), "calls neither dxc nor fxc"),
        (item('"$(Compiler)" -T cs_6_0 a.hlsl'), "give it with --property"),
        (item("for %%q in (1 2) do dxc -T cs_6_0 -D Q=%%q a.hlsl"), "only running it can decide"),
        (item("if exist a.cso (echo done) else (\ndxc -T cs_6_0 a.hlsl\n)"), "only running it can decide"),
        (item("if exist sub cd sub\ndxc -T cs_6_0 a.hlsl"), "only running it can decide"),
        (item("call Build.bat", "build.bat"), "compiles shaders in build.bat"),
        (item("dxc -E main a.hlsl"), "names no profile"),
        (item("dxc -T rootsig_1_1 a.hlsl"), "its profile is rootsig"),
        (item("dxc -T lib_6_8 a.hlsl"), "no [shader(...)] function"),
        (item("dxc -T cs_6_0 $(IntDir)made.hlsl"), "cannot find its source made.hlsl"),
        (item("dxc -T cs_6_0 -D A=$(B.Trim()) a.hlsl"), "the value of /D"),
        (item("dxc -T cs_6_0 @(Options) a.hlsl"), "a part of the command"),
        (item("dxc -T cs_6_0 -HV 202x a.hlsl"), "no HLSL 202x"),
        (item("dxc -T cs_6_0 -spirv -fvk-t-shift 4 2 a.hlsl"), "differ between spaces"),
        ('<Target Name="Shaders"><Exec Command="dxc -T cs_6_0 a.hlsl" /></Target>', "runs no target"),
        (
            "<ItemDefinitionGroup><PreBuildEvent><Command>fxc a.hlsl</Command></PreBuildEvent></ItemDefinitionGroup>",
            "this build step compiles shaders",
        ),
    ],
)
def test_a_command_that_cannot_be_carried_over_is_named(project, body, message):
    project.write("build.bat", "fxc /T cs_5_0 a.hlsl")
    result = msbuild(project, body + item("dxc -T lib_6_3 rays.hlsl", "rays.hlsl"))
    assert (result.places, message.lower() in result.warnings[0].lower()) == ([("a.vcxproj", 2)], True)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (item("dxc -T cs_6_0 %(Identity)", "gone.hlsl"), "cannot find the source gone.hlsl"),
        (item("dxc -T cs_6_0"), "names no source"),
        (item("dxc a.hlsl -T"), "-T needs a value"),
        (item("dxc -T cs_9_0 a.hlsl"), "no shader model 9.0"),
        (item("dxc -T cs_6_0 -D 1=2 a.hlsl"), "name of a define"),
        (item("dxc @gone.rsp a.hlsl"), "response file gone.rsp"),
        (item("dxc -T cs_6_0 a.hlsl -spirv -fvk-b-shift"), "needs a number and a space"),
    ],
)
def test_a_wrong_command_is_named(project, body, message):
    with pytest.raises(cooker.ProjectError, match=rf"a\.vcxproj:2: error: .*{message}"):
        msbuild(project, body)


def test_well_known_metadata_and_wildcards_in_any_letter_case(project):
    source = project.write("Shaders/Post/50%25/Blur.hlsl", SOURCE)
    values = "A=%(RelativeDir).;B=%(RootDir)%(Directory).;C=%(RecursiveDir).;D=%(DefiningProjectName)"
    metadata = f'ShaderType="Compute" PreprocessorDefinitions="{values}"'
    result = msbuild(project, rf'<ItemGroup><FxCompile Include="SHADERS\**\b*.HLSL" {metadata} /></ItemGroup>')
    defines = result.only("defines")["defines"]
    assert Path(defines.pop("B")) == source.parent
    assert defines.pop("A").lower() == "shaders\\post\\50%25\\."  # on Windows, it is spelt as the project has it
    assert defines == {"C": r"Post\50%25\.", "D": "a"}


@pytest.mark.parametrize(
    ("sheet", "starts_at_the_sheet"),
    [
        ("<PropertyGroup {}><Seen>1</Seen></PropertyGroup>", True),
        ('<Import Project="seen.props" {} />', True),
        ('<ImportGroup {}><Import Project="seen.props" /></ImportGroup>', True),
        ("<PropertyGroup><Seen {}>1</Seen></PropertyGroup>", False),
        ("<Choose><When {}><PropertyGroup><Seen>1</Seen></PropertyGroup></When></Choose>", False),
        ("<ItemDefinitionGroup {}><CustomBuild><Seen>1</Seen></CustomBuild></ItemDefinitionGroup>", False),
    ],
)
def test_where_a_sheets_exists_starts(project, sheet, starts_at_the_sheet):
    project.write("sheets/seen.props", "<Project><PropertyGroup><Seen>1</Seen></PropertyGroup></Project>")
    for file, is_beside_the_sheet in ("SEEN.props", True), ("A.hlsl;rays.hlsl", False):
        project.write("sheets/a.props", f"<Project>{sheet}</Project>".format(f"Condition=\"Exists('{file}')\""))
        result = msbuild(
            project, r'<Import Project="sheets\a.props" />' + item("fxc /Tcs_5_0 /DA=0$(Seen)%(Seen) a.hlsl")
        )
        assert result.only("defines") == {"defines": {"A": "01" if is_beside_the_sheet == starts_at_the_sheet else "0"}}
