"""Which config a command takes, and which manifests it then cooks."""

import pytest

import cooker
from support.project import Project, bundles_in
from support.tools import COOKER, need_linux, run

SOURCE = "Texture2D T; float4 PS() : SV_Target { return T.Load(0) * SCALE; }"


def add(project, path):
    project.write(f"{path}.hlsl", SOURCE)
    name = path.rpartition("/")[2]
    project.manifest(f"{path}.yaml", **{name: {"source": f"{name}.hlsl", "stages": {"pixel": "PS"}}})


@pytest.fixture
def game(project):
    add(project, "sky")
    add(project, "post/bloom")
    project.settings |= {"defines": {"SCALE": 2}, "shifts": {"t": 7}}
    project.config()
    return project


@pytest.mark.parametrize(
    ("folder", "named"),
    [(".", "src/post/bloom.yaml"), (".", "src/post"), ("src/post", "bloom.yaml"), ("src/post", "."), ("..", None)],
)
def test_named_manifests_narrow_the_projects_cook(game, folder, named):
    run(*COOKER, "cook", named or game.src / "post", cwd=game.root / folder)
    assert bundles_in(game.out) == {"post/bloom.bundle": game.cook_afresh()[0]["post/bloom.bundle"]}
    assert game.cook().written == [game.out / "sky.bundle"]


def test_a_narrowed_cook_says_and_removes_nothing_about_the_rest(game):
    game.write("used.yaml", "used: {sky: ['*'], bloom: ['*']}")
    game.settings["used"] = "src/used.yaml"
    game.cook()
    result = game.json("cook", "src/sky.yaml")
    assert (result["diagnostics"], result["written"], result["removed"]) == ([], [], [])


def test_a_pack_stays_whole(game):
    game.settings["pack"] = "all"
    game.cli("cook", "src/sky.yaml")
    assert bundles_in(game.out) == game.cook_afresh()[0]


@pytest.mark.parametrize("settings", [{}, {"pack": "all"}], ids=str)
def test_a_manifest_from_outside_never_replaces_the_projects_bundle(game, settings):
    game.settings |= settings
    game.cook()
    before = bundles_in(game.out)
    add(game, "../scratch/sky")
    assert "choose another folder with -o" in game.cli("cook", "scratch/sky.yaml", ok=2).stderr
    assert bundles_in(game.out) == before
    game.cli("cook", "scratch/sky.yaml", "-o", "trial")


def test_commands_work_from_a_subfolder(game):
    def cooker(*arguments):
        return run(*COOKER, *arguments, cwd=game.src / "post").stdout

    cooker("cook")
    assert set(bundles_in(game.root)) == {"out/sky.bundle", "out/post/bloom.bundle"}
    assert "T.Load(0)*2" in cooker("preprocess", "sky").replace(" ", "")
    assert ": 0 results" not in cooker("cache", "stats")


def test_a_manifest_goes_to_its_own_project_unless_this_one_lists_it(game):
    inner = Project(game.root / "sample", game.workers)
    add(inner, "demo")
    inner.config(defines={"SCALE": 3})
    game.cli("cook", "sample/src/demo.yaml")
    assert set(bundles_in(game.root)) == {"sample/out/demo.bundle"}
    assert "different projects" in game.cli("cook", "sample/src", "src", ok=2).stderr
    game.settings["manifests"] = ["src", "sample/src"]
    game.cli("cook", "sample/src/demo.yaml")
    assert set(bundles_in(game.out)) == {"demo.bundle"}


def test_linked_subfolders_are_followed_once_and_rename_nothing(game):
    need_linux("symbolic links")
    add(game, "../shared/fog")
    add(game, "../listed/rain")
    links = {"src/a": "post", "src/lib": "../shared", "src/b": "../listed", "src/up": "..", "src/loop": "loop"}
    for name, target in (links | {"shared/back": "../src", "shared/self": "."}).items():
        (game.root / name).symlink_to(target)
    game.cook(manifests=["src", "listed"])
    assert set(bundles_in(game.out)) == {"sky.bundle", "post/bloom.bundle", "lib/fog.bundle", "rain.bundle"}


def test_bundles_in_a_linked_subfolder_are_in_the_library(game):
    need_linux("symbolic links")
    for folder in (game.out, game.root / "far"):
        folder.mkdir()
    (game.out / "post").symlink_to("../far")
    game.cook()
    with cooker.Library(game.out) as library:
        assert list(library) == ["bloom", "sky"]
