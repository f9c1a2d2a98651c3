"""Crashes, kills, damage and company all end in a right result or a clear error."""

import os
import random
import signal
import sqlite3
import subprocess
import tempfile
import time
from contextlib import closing

import pytest

from cooker.cooking.store.cache import FILE_NAME
from support.plugin import install_plugin
from support.project import TINT, bundles_in
from support.tools import COOKER, is_running, need_linux, until, workers_of

FRAGILE = """
import os, re
from cooker_glslang import Glslang

class Fragile(Glslang):
    def compile(self, unit):
        if "CRASH" in unit.code:
            os.abort()
        if "HANG" in unit.code:
            re.fullmatch("(a|a)*", "a" * 99 + "b")  # which never lets another Python thread run
        return super().compile(unit)
"""


@pytest.fixture
def fragile(project, tmp_path):
    """The environment with a compiler that crashes or hangs on demand."""
    project.settings["compiler"] = "fragile"
    return install_plugin(tmp_path / "site", FRAGILE, compilers={"fragile": "Fragile"})


def test_a_crash_or_a_time_out_costs_one_permutation(project, fragile):
    project.add("[numthreads(1, 1, 1)] void CS() { float NAME; }", permutations={"NAME": ["CRASH", "a", "HANG", "b"]})
    project.manifest("other.yaml", other={"source": "main.hlsl", "stages": {"compute": "CS"}})
    project.settings["timeout"] = 3
    result = project.json("cook", ok=1, env=fragile)
    assert [(each["message"][:20], each["conditions"]) for each in result["diagnostics"]] == [
        ("the compiler crashed", ["main (CS) in 1 of 4 permutations: NAME=CRASH"]),
        ("the compiler was sto", ["main (CS) in 1 of 4 permutations: NAME=HANG"]),
    ]
    assert set(bundles_in(project.out)) == {"other.bundle"}


def test_no_worker_outlives_a_killed_cook(project, fragile):
    project.add("[numthreads(1, 1, 1)] void CS() { float HANG; }")
    project.config()
    with subprocess.Popen([*COOKER, "cook"], cwd=project.root, env=os.environ | fragile) as cook:
        workers = until(lambda: workers_of(cook.pid))
        time.sleep(1)
        cook.kill()
    assert until(lambda: not any(map(is_running, workers)))


def test_a_kill_at_any_moment_leaves_whole_bundles(project):
    moments = random.Random(0)
    project.add_small().config()
    start = time.monotonic()
    project.cli("cook")
    whole_cook = time.monotonic() - start
    for round_ in range(10):
        old = bundles_in(project.out)
        project.write("tint.hlsli", TINT.replace("0.25", str(round_)))
        with subprocess.Popen([*COOKER, "cook"], cwd=project.root, stderr=subprocess.DEVNULL) as cook:
            time.sleep(moments.uniform(0.5, 1.1) * whole_cook)
            cook.kill()
        new = project.cook_afresh()[0]
        assert bundles_in(project.out) in (old, new)
        project.cook()
        assert bundles_in(project.out) == new


@pytest.mark.parametrize("seed", range(8))
def test_a_damaged_cache(project, seed):
    project.add_small().cook()
    good, damage = bundles_in(project.out), random.Random(seed)
    for file in (project.root / ".cooker-cache" / FILE_NAME, project.out / ".cooker-ledger"):
        data = bytearray(file.read_bytes())
        for _ in range(4**seed % 997):
            data[damage.randrange(len(data))] ^= 1 << damage.randrange(8)
        file.write_bytes(data[: len(data) // 2] if seed == 7 else data)
    project.bundle.unlink()
    project.cook()
    assert bundles_in(project.out) == good


def test_entries_under_each_others_keys_are_not_believed(project):
    project.add_small().cook()
    good = bundles_in(project.out)
    with closing(sqlite3.connect(project.root / ".cooker-cache" / FILE_NAME)) as database, database:
        keys, values = zip(*database.execute("SELECT key, value FROM entries ORDER BY length(value)"), strict=True)
        database.executemany("REPLACE INTO entries VALUES (?, ?)", zip(keys, values[1:] + values[:1], strict=True))
    assert project.cook().compiled == 5
    assert bundles_in(project.out) == good


@pytest.mark.parametrize("room", [0, 1000, 9000, 20_000])
def test_a_full_disk(project, room):
    need_linux("a limit on file sizes")
    import resource

    def limit_file_sizes():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    project.add_small().cook()
    old = bundles_in(project.out)
    project.edit("tint.hlsli", "0.25", "0.3")
    new = project.cook_afresh()[0]
    done = project.cli("cook", ok=None, preexec_fn=limit_file_sizes, env={"PYTHONDONTWRITEBYTECODE": "1"})
    if done.returncode:
        assert "error: cannot write" in done.stderr
    assert bundles_in(project.out) in ([old, new] if done.returncode else [new])
    project.cook()
    assert bundles_in(project.out) == new


def test_several_cooks_at_once(project):
    project.add_small().config()
    cooks = [subprocess.Popen([*COOKER, "cook", "-j", "1"], cwd=project.root, stderr=subprocess.PIPE) for _ in range(4)]
    logs = [cook.communicate()[1] for cook in cooks]
    assert [cook.returncode for cook in cooks] == [0] * 4, logs
    assert bundles_in(project.out) == project.cook_afresh()[0]


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE bundles SET manifests = '{'",
        "UPDATE bundles SET manifests = '[1]'",
        "UPDATE bundles SET manifests = NULL, digest = 7",
        "UPDATE bundles SET name = x'ff00'",
        "UPDATE bundles SET name = CAST(x'ff' AS TEXT)",
        "UPDATE bundles SET name = '../src/main.hlsl'",
        "ALTER TABLE bundles DROP COLUMN config",
        "CREATE TRIGGER no BEFORE INSERT ON bundles BEGIN SELECT RAISE(FAIL, 'no'); END",
    ],
)
def test_a_ledger_with_wrong_contents(project, damage):
    project.add_small().cook()
    with closing(sqlite3.connect(project.out / ".cooker-ledger")) as ledger, ledger:
        ledger.execute(damage)
    project.edit("tint.hlsli", "0.25", "0.3")
    assert project.cook().written == [project.bundle]
    assert bundles_in(project.out) == project.cook_afresh()[0]


def test_a_subfolder_of_out_on_another_file_system(project):
    need_linux("/dev/shm")
    project.write("far/main.hlsl", "void PS() {}")
    project.manifest("far/main.yaml", main={"source": "main.hlsl", "stages": {"pixel": "PS"}})
    project.out.mkdir()
    with tempfile.TemporaryDirectory(dir="/dev/shm") as far:
        assert os.stat(far).st_dev != project.out.stat().st_dev
        (project.out / "far").symlink_to(far)
        project.cook()
        assert os.listdir(far) == ["main.bundle"]
