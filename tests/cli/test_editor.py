"""`cooker editor` tells editors what the cooker knows, and leaves the user's own settings alone."""

import codecs
import json
import os
import random
import re
import subprocess
from contextlib import suppress

import pytest

import cooker
from cooker.editor.jsonc import Document
from support.project import TINT
from support.tools import COOKER, need, need_linux, run
from support.watching import Lines

DEFINES, INCLUDES = "hlsl.preprocessorDefinitions", "hlsl.additionalIncludeDirectories"
ALIASES = "hlsl.virtualDirectoryMappings"
PARTS = "file", "line", "column", "severity", "message"

USERS_TASKS = """\
// My tasks, "quoted", with a [bracket
{
\t"version": "2.0.0", /* } */
\t"tasks": [
\t\t{"label": "docs // no comment", "command": "open", "args": ["a,]",],}, // the last one
\t\t// {"label": "old"},
\t],
}
"""


def set_up(project, *arguments, **options):
    return cooker.set_up_editor(project.config(), project.root, *arguments, **options)


def settings(project):
    return json.loads((project.root / "shadertoolsconfig.json").read_text())


def tasks_file(project):
    (project.root / ".vscode").mkdir(exist_ok=True)
    return project.root / ".vscode/tasks.json"


def test_a_preprocessor_with_these_settings_takes_the_branches_of_the_permutation(project):
    project.write("shared/common.hlsli", "common")
    project.write("own/near.hlsli", "near")
    project.write(
        "main.hlsl",
        """
        #include "common.hlsli"
        #include "near.hlsli"
        #if QUALITY == LOW
        low
        #elif QUALITY >= MEDIUM && QUALITY < HIGH && VULKAN && __SHADER_TARGET_STAGE == __SHADER_STAGE_PIXEL
        medium GAME EXTRA OWN FOG
        #endif
        """,
    )
    axes = {"QUALITY": {"values": ["LOW", "MEDIUM", "HIGH"], "default": "HIGH"}, "FOG": [4, 5]}
    stages = {"vertex": "VS", "pixel": {"entry": "PS", "defines": {"OWN": 3}}}
    project.manifest(main={"source": "main.hlsl", "stages": stages, "permutations": axes, "include_dirs": ["own"]})
    project.settings |= {"include_dirs": ["src/shared", "absent"], "defines": {"GAME": 1}}
    project.cli("editor", "main", "-p", "QUALITY=MEDIUM", "--stage", "pixel", "-D", "EXTRA=2")
    written = settings(project)
    assert written[INCLUDES] == ["src/own", "src/shared"]
    flags = [f"-D{name}={value}" for name, value in written[DEFINES].items()] + [f"-I{d}" for d in written[INCLUDES]]
    text = run(need("cc"), "-E", "-P", "-xc", *flags, "src/main.hlsl", cwd=project.root).stdout
    assert text.split() == ["common", "near", "medium", "1", "2", "3", "4"]
    assert "-DEXTRA=2" in json.loads(tasks_file(project).read_text())["tasks"][0]["args"]


def test_names_that_mean_something_in_the_source_get_no_number(project):
    source = """
        #define FAST 7
        #define SLOW 8
        #define JOIN2(a, b) a##b
        #define JOIN(a, b) JOIN2(a, b)
        static const int Near = 0, Far = 1;
        float Shade_A() { return 1; }
        float4 PS() : SV_Target { TYPE x = SPEED + RANGE + JOIN(Shade_, MODEL)(); return x; }
    """
    axes = {"TYPE": ["float", "half"], "SPEED": ["FAST", "SLOW"], "RANGE": ["Near", "Far"], "MODEL": ["A", "B"]}
    project.add(source, permutations=axes)
    assert set_up(project).warnings == []
    defines = settings(project)[DEFINES]
    assert defines.items() >= {name: values[0] for name, values in axes.items()}.items()
    assert not [value for values in axes.values() for value in values if value in defines]


def test_aliases_and_what_editors_cannot_follow(project):
    project.add_small()
    project.write("engine/a.hlsli", "")
    project.settings["include_aliases"] = {"/Engine": "src/engine", "/EngineTools": "src", "./Game": "src", "/No": "no"}
    [warning] = set_up(project).warnings
    assert "'./Game'" in warning.message
    assert list(settings(project)[ALIASES].items()) == [
        ("/EngineTools", "src"),
        ("/Engine", "src/engine"),
        ("./Game", "src"),
    ]
    assert settings(project)[INCLUDES] == ["."]
    assert "is outside" in cooker.set_up_editor(project.config(), project.root / "other").warnings[-1].message


@pytest.fixture
def two_shaders(project):
    project.write("main.hlsl", "void PS() {}")
    project.write("own/README", "")
    common = {"source": "main.hlsl", "stages": {"pixel": "PS"}}
    project.manifest(
        lit=common | {"permutations": {"FOG": [0, 1], "LIGHTS": [2, 4]}, "include_dirs": ["own"]},
        sky=common | {"permutations": {"STARS": [0, 1], "LIGHTS": [1, 8]}},
    )
    return project


def test_without_a_shader_all_axes_are_defined(two_shaders):
    set_up(two_shaders)
    assert settings(two_shaders)[DEFINES].items() >= {"FOG": "0", "LIGHTS": "2", "STARS": "0"}.items()
    set_up(two_shaders, None, {"LIGHTS": 8})
    assert settings(two_shaders)[DEFINES]["LIGHTS"] == "8"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("lti",), "no shader 'lti'"),
        ((None, {"FGO": 1}), "no shader has an axis 'FGO'"),
        ((None, {"LIGHTS": 3}), "has no value '3'"),
        (("lit", {"STARS": 1}), "has no axis 'STARS'"),
        (("lit", {}, "vertex"), "no stage 'vertex'"),
    ],
)
def test_a_wrong_choice_writes_nothing(two_shaders, arguments, message):
    with pytest.raises(cooker.NotFoundError, match=message):
        set_up(two_shaders, *arguments)
    assert not (two_shaders.root / "shadertoolsconfig.json").exists()


def test_a_second_run_changes_its_own_entries_and_keeps_the_users(two_shaders):
    project, file = two_shaders, two_shaders.root / "shadertoolsconfig.json"
    file.write_text(f'{{"root": true, "{DEFINES}": {{"MINE": 1, "VULKAN": 100}}, "{INCLUDES}": ["mine"]}}')
    assert set_up(project, "lit", {"FOG": 1}).warnings == []
    assert settings(project)[INCLUDES] == ["mine", "src/own"]
    assert set_up(project, "lit", {"FOG": 1}).written == []
    assert set_up(project, "lit").written == [file]
    assert settings(project)[DEFINES]["FOG"] == "0"

    file.write_text(file.read_text().replace('"LIGHTS": "2"', '"LIGHTS": "16"', 1))
    for _ in range(2):
        [warning] = set_up(project, "sky").warnings
        assert "kept your value of LIGHTS" in warning.message
        written = settings(project)
        assert written[DEFINES].items() >= {"MINE": 1, "VULKAN": 100, "LIGHTS": "16", "STARS": "0"}.items()
        assert ("FOG" in written[DEFINES], written[INCLUDES], written["root"]) == (False, ["mine"], True)


@pytest.mark.parametrize(
    ("mark", "encoding", "newline"),
    [(b"", "cp1252", "\n"), (codecs.BOM_UTF8, "utf-8", "\r\n"), (codecs.BOM_UTF16_LE, "utf-16-le", "\r\n")],
    ids=["legacy", "utf-8", "utf-16"],
)
def test_a_users_tasks_keep_every_byte(project, mark, encoding, newline):
    text = USERS_TASKS.replace("My", "Café").replace("\n", newline)
    tasks_file(project).write_bytes(mark + text.encode(encoding))
    set_up(project.add_small())
    data = tasks_file(project).read_bytes()
    head, tail = text.rsplit("\t],", 1)
    assert data.startswith(mark + head.encode(encoding))
    assert data.endswith(f"\t],{tail}".encode(encoding))
    assert set(re.findall(r"\r?\n", data.decode(encoding))) == {newline}
    assert [each["label"] for each in Document(tasks_file(project)).value["tasks"]] == [
        "docs // no comment",
        "cooker: watch",
    ]
    assert set_up(project).written == []


@pytest.mark.parametrize("edit", [('"cooker",', '".venv/bin/cooker",'), ('"watch",', '"watch", // mine')], ids=str)
def test_the_task_is_updated_until_the_user_changes_it(project, edit):
    set_up(project.add_small())
    set_up(project, watch_arguments=["--listen"])
    [task] = json.loads(text := tasks_file(project).read_text())["tasks"]
    assert task["args"] == ["watch", "--msvc", "--config=cooker.yaml", "--listen"]
    tasks_file(project).write_text(text := text.replace(*edit, 1))
    [warning] = set_up(project).warnings
    assert "kept your own version" in warning.message
    assert tasks_file(project).read_text() == text


@pytest.mark.parametrize("text", ['{\n"tasks": [oops]}', '{\n"tasks": {}}', '{\n/* open "tasks": []}'])
def test_a_broken_file_is_named_with_its_line_and_nothing_is_written(project, text):
    tasks_file(project).write_text(text)
    with pytest.raises(cooker.ProjectError, match=r"tasks\.json:2: error"):
        set_up(project.add_small())
    assert tasks_file(project).read_text() == text
    assert not (project.root / "shadertoolsconfig.json").exists()


def test_random_edits_keep_the_value_right_and_every_comment(tmp_path):
    for seed in range(200):
        chance, comments = random.Random(seed), []

        def gap(chance=chance, comments=comments):
            comments.append(chance.choice(["", " ", "\n", f'/*{len(comments)},"]*/', f"//{len(comments)},}}\n"]))
            return comments[-1]

        wanted = {f"k{number}": [number, "/*"] for number in range(chance.randrange(4))}
        entries = ",".join(f'{gap()}"{key}": {json.dumps(value)}{gap()}' for key, value in wanted.items())
        comma = chance.choice(["", ","]) if wanted else ""
        (tmp_path / "a.json").write_text(f'{gap()}{{"s":{gap()}{{{entries}{comma}{gap()}}}{gap()}}}')
        document = Document(tmp_path / "a.json")
        for step in range(4):
            key = chance.choice([*wanted, f"new{step}"])
            if key not in wanted:
                document.append("s", {key: step})
                wanted[key] = step
            elif chance.random() < 0.3:
                wanted[key] = {"x": [step]}
                document.replace("s", key, wanted[key])
            else:
                document.remove("s", key)
                del wanted[key]
            assert document.value == {"s": wanted}, seed
        assert all(each.strip() in document.encode().decode() for each in comments), seed


def problems_of_one_cook(lines, matchers):
    """Reads the watcher's lines from the begin pattern to the end pattern, as VS Code does."""
    background, problems, has_begun = matchers[0]["background"], [], False
    while True:
        line = lines.line().rstrip("\r\n").rpartition("\r")[2]  # a terminal shows what follows the last return
        has_begun = has_begun or bool(re.search(background["beginsPattern"], line))
        for pattern in (each["pattern"] for each in matchers):
            if match := re.search(pattern["regexp"], line):
                assert has_begun
                problems.append(tuple(pattern.get(key) and match[pattern[key]] for key in PARTS))
        if re.search(background["endsPattern"], line):
            assert has_begun
            return problems


class Terminal:
    """The reading end of a pseudo-terminal, whose lines end when the process does."""

    def __init__(self, descriptor):
        self.pid, self._descriptor, self.stdout = None, descriptor, self._lines()

    def _lines(self):
        with open(self._descriptor, encoding="utf-8", newline="\n") as file, suppress(OSError):
            yield from file


@pytest.mark.parametrize("on_terminal", [False, True], ids=["pipe", "terminal"])
def test_the_matchers_find_the_problems_in_the_watchers_output(project, on_terminal):
    project.add_small()
    (project.src / "tint.hlsli").unlink()
    header = project.write("odd (1)/tint.hlsli", "\nfloat4 Tint() { return oops; } // /a(1): error: no")
    project.settings["include_dirs"] = ["src/odd (1)"]
    set_up(project)
    [task] = json.loads(tasks_file(project).read_text())["tasks"]
    assert (task["command"], task["isBackground"]) == ("cooker", True)
    if on_terminal:
        need_linux("a pseudo-terminal")
    reading, writing = os.openpty() if on_terminal else os.pipe()
    command, environment = [*COOKER, *task["args"]], os.environ | {"TERM": "dumb"}
    with subprocess.Popen(command, cwd=project.root, env=environment, stdout=writing, stderr=writing) as watcher:
        os.close(writing)
        try:
            lines, matchers = Lines(Terminal(reading)), task["problemMatcher"]
            [(*place, message)] = problems_of_one_cook(lines, matchers)
            assert (place, "oops" in message) == ([str(header), "2", "24", "error"], True)

            def problems_after(change):
                """A cook may have started before the change, or may see half of it."""
                change()
                while True:
                    yield [
                        (file, line, severity) for file, line, _, severity, _ in problems_of_one_cook(lines, matchers)
                    ]

            config = project.root / "cooker.yaml"
            assert [(str(header), "1", "warning")] in problems_after(lambda: header.write_text(f"#warning a\n{TINT}"))
            assert [] in problems_after(lambda: header.write_text(TINT))
            assert [(str(config), "2", "error")] in problems_after(lambda: config.write_text("\nmistake: 1"))
            assert [(str(config), None, "error")] in problems_after(config.unlink)
        finally:
            watcher.kill()
