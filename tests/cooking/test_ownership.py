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
    before = bundles_in(game.out)
    with pytest.raises(cooker.ProjectError, match="this link is broken"):
        game.cook()
    assert bundles_in(game.out) == before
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


@pytest.mark.parametrize("named", [(), ("src/sky.yaml",)], ids=str)
@pytest.mark.parametrize("link", ["lib", "lib/fog.yaml"])
def test_a_pack_does_not_lose_the_shaders_behind_a_broken_link(game, link, named):
    need_linux("symbolic links")
    game.settings["pack"] = "all"
    game.manifest("lib/fog.yaml", fog={"source": str(game.src / "plain.hlsl"), "stages": {"pixel": "PS"}})
    (game.src / link).symlink_to(drive := (game.src / link).rename(game.root / "drive"))
    game.cook()
    before = bundles_in(game.out)
    drive.rename(game.root / "unmounted")
    assert f"src/{link}: error: this link is broken" in game.cli("cook", *named, ok=2).stderr
    assert bundles_in(game.out) == before


def test_a_foreign_file_is_not_replaced_where_our_bundle_was(game):
    (game.out / "sky.bundle").write_bytes(b"UnityFS\0")
    with pytest.raises(cooker.ProjectError, match="not one of the cooker's"):
        game.cook()
    assert (game.out / "sky.bundle").read_bytes() == b"UnityFS\0"


def test_a_foreign_bundle_is_not_replaced_where_ours_was(game, mod):
    add(mod, "clouds")
    mod.cook()
    shutil.copy(mod.out / "clouds.bundle", game.out / "sky.bundle")
    with pytest.raises(cooker.ProjectError, match="such as 'clouds'"):
        game.cook()


@pytest.mark.parametrize("tear", [lambda data: data[:2], lambda data: data[:40], lambda data: bytes(len(data))])
def test_a_torn_bundle_is_repaired(game, tear):
    before = bundles_in(game.out)
    (game.out / "sky.bundle").write_bytes(tear(before["sky.bundle"]))
    game.cook()
    assert bundles_in(game.out) == before


def add_stars(project):
    shader = {"source": "plain.hlsl", "stages": {"pixel": "PS"}}
    project.manifest("sky.yaml", sky=shader, stars=shader)


@pytest.mark.parametrize("folder", ["src", "effects"])
def test_one_shared_name_does_not_make_another_projects_bundle_ours(game, mod, folder):
    add_stars(game)
    game.cook()
    before = bundles_in(game.out)
    add(mod, "sky")
    mod.src.rename(mod.root / folder)
    with pytest.raises(cooker.ProjectError, match="so it is not replaced"):
        mod.cook(manifests=folder, out=str(game.out))
    assert bundles_in(game.out) == before


def test_two_checkouts_on_different_branches_share_an_output_folder(game, mod):
    shutil.copytree(game.src, mod.src, dirs_exist_ok=True)
    add_stars(mod)
    for checkout in (mod, game, mod):
        assert checkout.cook(out=str(game.out)).written == [game.out / "sky.bundle"]


def test_a_bundle_that_is_a_link_stays_one(game):
    need_linux("symbolic links")
    link = game.out / "sky.bundle"
    link.symlink_to(shipped := link.rename(game.root / "shipped.bundle"))
    before = shipped.read_bytes()
    game.edit("plain.hlsl", "1", "2")
    game.cook()
    assert link.is_symlink()
    assert shipped.read_bytes() != before
