"""A cook deletes and replaces only what its own project made."""

import shutil

import pytest

import cooker
from support.project import Project, bundles_in
from support.tools import COOKER, need_linux, run


def add(project, manifest, shader=None):
    project.write("plain.hlsl", "float4 PS() : SV_Target { return 1; }")
    project.manifest(f"{manifest}.yaml", **{shader or manifest: {"source": "plain.hlsl", "stages": {"pixel": "PS"}}})


@pytest.fixture
def game(project):
    add(project, "sky")
    add(project, "sea")
    project.cook()
    return project


@pytest.fixture
def mod(game, tmp_path):
    """Another project of the same shape, whose output folder starts as a copy of the game's."""
    mod = Project(tmp_path / "elsewhere/mod", game.workers)
    shutil.copytree(game.out, mod.out)
    return mod


def test_a_copied_folder_keeps_its_bundles(game, mod):
    add(mod, "mine")
    for _ in range(2):
        assert mod.cook().removed == []
    (mod.src / "mine.yaml").rename(mod.src / "ours.yaml")
    assert mod.cook().removed == [mod.out / "mine.bundle"]
    assert bundles_in(game.out).items() < bundles_in(mod.out).items()


def test_a_copied_folder_keeps_them_without_a_config(game, mod):
    add(mod, "mine")
    assert mod.run(cooker.Config(manifests=(mod.src,), out=mod.out, cache=None)).ok
    assert set(bundles_in(mod.out)) == {"sky.bundle", "sea.bundle", "mine.bundle"}


def test_the_bundles_of_a_project_that_is_out_of_reach_stay(game, mod):
    add(mod, "mine")
    shutil.rmtree(game.src)
    assert mod.cook(out=str(game.out)).removed == []


def test_a_linked_folder_that_is_out_of_reach_keeps_its_bundles(game):
    need_linux("symbolic links")
    drive = game.src.rename(game.root / "drive")
    add(game, "local")
    (game.src / "shared").symlink_to(drive)
    game.cook()
    drive.rename(game.root / "unmounted")
    assert game.cook().removed == []
    (game.src / "shared").unlink()
    assert game.cook().removed == [game.out / "shared/sea.bundle", game.out / "shared/sky.bundle"]


def test_a_checkout_that_moved_still_removes_its_own(game, tmp_path):
    moved = Project(tmp_path / "elsewhere/moved", game.workers)
    shutil.copytree(game.root, moved.root, dirs_exist_ok=True)
    (moved.src / "sea.yaml").unlink()
    assert moved.cook().removed == [moved.out / "sea.bundle"]


def test_without_a_config_a_removed_manifest_takes_its_bundle_along(project):
    add(project, "sky")
    add(project, "sea")
    run(*COOKER, "cook", "src", cwd=project.root)
    (project.src / "sea.yaml").unlink()
    run(*COOKER, "cook", "src", cwd=project.root)
    assert set(bundles_in(project.out)) == {"sky.bundle"}


@pytest.mark.parametrize("has_ledger", [True, False])
def test_another_projects_bundle_of_the_same_name_is_not_replaced(game, mod, has_ledger):
    if not has_ledger:
        (mod.out / ".cooker-ledger").unlink()
    add(mod, "sky", "clouds")
    with pytest.raises(cooker.ProjectError, match="another project's shaders, such as 'sky'"):
        mod.cook()
    assert bundles_in(mod.out) == bundles_in(game.out)


def test_a_second_checkout_and_a_renamed_shader_replace_their_bundle(game, mod):
    add(mod, "sky")
    assert mod.cook(strip=True).written == [mod.out / "sky.bundle"]
    add(mod, "sky", "clouds")
    assert mod.cook().written == [mod.out / "sky.bundle"]


def test_another_tools_bundle_is_not_replaced(project):
    add(project, "main")
    project.out.mkdir()
    project.bundle.write_bytes(b"UnityFS\0")
    assert "main.bundle: error: this file is not one of the cooker's" in project.cli("cook", ok=2).stderr
    assert project.bundle.read_bytes() == b"UnityFS\0"
