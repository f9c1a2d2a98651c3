"""The C runtime's usage log."""

import pytest

import cooker
from support.builds import RUNTIME, on_every_cpu
from support.playing import HEADER, log_of, lookups_in, play
from support.tools import need, need_linux, run

MANY = [f"find main {key:04x} MOVED={key % 2} LEVEL={key % 3}" for key in range(3000)]
MANY_NOTED = [f"hit main {key:04x} MOVED={key % 2} LEVEL={key % 3}" for key in range(3000)]


@pytest.fixture
def bundle(project):
    project.add_small().cook()
    return project.bundle


@pytest.fixture
def log(tmp_path):
    return tmp_path / "play.log"


@on_every_cpu
def test_each_use_is_noted_once_in_order(runtime, bundle, log):
    script = [
        *("find main - LEVEL=2", "match main - WIND=1 LEVEL=2 MOVED=false", "nearest main - LEVEL=2"),
        *("load main - LEVEL=2", "find main 00ff LEVEL=2", "find main 00 LEVEL=2", "load main -"),
        *("find main - WIND=1 LEVEL=1", "match main - LEVEL=7 WIND=1", "nearest main - WIND=2 LEVEL=7"),
        *("nearest main 01 LEVEL=8 MOVED=1 LEVEL=1", "find main - LEVEL", "load absent - A=1", "match absent - A=1"),
    ]
    assert play(runtime, bundle, log, script, "rounds=2")[-1] == "whole"
    assert log.read_bytes() == log_of(
        *("hit main - MOVED=0 LEVEL=2", "hit main 00ff MOVED=0 LEVEL=2", "hit main 00 MOVED=0 LEVEL=2"),
        *("hit main - MOVED=0 LEVEL=0", "miss main - WIND=1 LEVEL=1", "miss main - LEVEL=7"),
        *("miss main 01 MOVED=1 LEVEL=8", "miss main - LEVEL", "miss absent - A=1", "note absent - A=1"),
    )


def test_without_a_log_the_calls_only_look_up(runtime, bundle, log):
    script = [
        f"{call} main 01 LEVEL={level}" for call in ("find", "match", "nearest", "load", "note") for level in "17"
    ]
    play(runtime, bundle, log, script)
    assert run(runtime / "cooker-play", bundle, log.with_suffix(".script"), "-").stdout.endswith("no log\n")


@on_every_cpu
def test_any_text_comes_back_as_it_was(runtime, bundle, log):
    text = "".join(chr(code) for code in range(1, 128) if chr(code) not in "\t\n") + "é😀%41"
    play(runtime, bundle, log, [["note", text, "", f"A={text}", "B=", "C", "="]])
    assert lookups_in(log.read_bytes()) == [("note", text, b"", (("A", text), ("B", ""), ("C", None), ("", "")))]


@on_every_cpu
def test_threads_note_each_use_once_and_a_repeat_neither_writes_nor_allocates(runtime, bundle, log):
    first, second, end = play(runtime, bundle, log, MANY, "threads=8", "rounds=2", "bad-writes=999999")
    assert first.startswith("3001 writes, 30")
    assert (second, end) == (first, "whole")
    assert log.read_bytes() == log_of(*MANY_NOTED)


@pytest.mark.parametrize("sanitizer", ["thread", "address,undefined"])
def test_threads_under_sanitizers(runtime, bundle, log, tmp_path, sanitizer):
    need_linux("GCC's sanitizers")
    sources = [RUNTIME / name for name in ("cooker_usage.c", "tools/play.c", "tools/support.c", "tools/system.c")]
    flags = ["-std=c99", "-O1", f"-fsanitize={sanitizer}", "-fno-sanitize-recover=all", f"-I{RUNTIME}"]
    run(need("cc"), *flags, *sources, runtime / "libcooker.a", "-lzstd", "-lm", "-o", tmp_path / "cooker-play")
    longest = ["note", "s", "ff" * 64, "A=" + "x" * 3994]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ASAN_OPTIONS", "detect_leaks=0")  # The program counts the log's blocks, and keeps its own.
        assert play(tmp_path, bundle, log, [*MANY, longest], "threads=6", "bad-writes=1000")[-1] == "whole"
    assert len(lookups_in(log.read_bytes())) == len(MANY) + 1


@on_every_cpu
def test_a_crash_loses_nothing_and_the_next_run_appends(runtime, bundle, log):
    play(runtime, bundle, log, MANY[:3], "crash=1")
    assert log.read_bytes() == log_of(*MANY_NOTED[:3])
    log.write_bytes(log.read_bytes()[:-12])
    play(runtime, bundle, log, MANY[5:7])
    assert lookups_in(log.read_bytes()) == lookups_in(log_of(*MANY_NOTED[:2], *MANY_NOTED[5:7]))


@pytest.mark.parametrize("period", [3, 4, 7])
def test_a_write_that_fails_halfway_is_made_again(runtime, bundle, log, period):
    *_, end = play(runtime, bundle, log, MANY[:40], f"bad-writes={period}")
    lookups = lookups_in(log.read_bytes())
    assert log.read_bytes().count(HEADER) > 2
    assert lookups == lookups_in(log_of(*MANY_NOTED[: len(lookups)]))
    assert len(lookups) >= 20
    assert (end == "whole") == (len(lookups) == 40)


def test_a_full_disk_is_reported_and_is_not_tried_at_each_repeat(runtime, bundle, log):
    first, second, end = play(runtime, bundle, log, MANY[:5], "bad-writes=1", "rounds=2")
    assert (second, end) == (first, "incomplete")


@pytest.mark.parametrize("failing", [1, 2, 3, 131])
def test_running_out_of_memory_is_reported(runtime, bundle, log, failing):
    """The first two allocations open the log, and the last one here makes its table larger."""
    *_, end = play(runtime, bundle, log, MANY[:200], f"bad-allocation={failing}")
    assert (end, len(lookups_in(log.read_bytes()))) == (("no log", 0) if failing < 3 else ("incomplete", 199))


@pytest.mark.parametrize("lookup", [["find", "main", "00" * 65], ["note", "s", "", "A=" + "x" * 3995]])
def test_a_use_past_the_limits_is_left_out_and_reported(runtime, bundle, log, lookup):
    assert play(runtime, bundle, log, [lookup, MANY[0]])[-1] == "incomplete"
    assert log.read_bytes() == log_of(MANY_NOTED[0])


def test_a_recorded_miss_is_a_hit_after_the_merge(runtime, project, log):
    rows = [{"A": 1, "B": 1}, {"A": 2}, {"A": 2, "B": 1}, {"B": 2}, {"A": 3, "B": 1}, {"A": 1, "B": 2}]
    shader = {"source": "main.hlsl", "stages": {"pixel": "PS"}}
    project.write("main.hlsl", "float4 PS() : SV_Target { return 1; }")
    product = shader | {"permutations": {"A": [0, 1, 2], "B": ["NO", "1.10"]}}
    project.manifest(product=product, rows=shader | {"permutations": rows}, later=product)
    (used := project.root / "used.yaml").write_text("used: {product: [{}], rows: [{}], later: []}")
    project.cook(used="used.yaml")
    script = ["find product 07 A=true", "nearest product - WIND=1 B=1.10", "match later - A=2 WIND=1"]
    script += ["load rows - A=2", "find rows - A B=2", "find rows - A=3"]
    play(runtime, project.bundle, log, script)
    assert "hit" not in [kind for kind, *_ in lookups_in(log.read_bytes())]

    used.write_text("used: {product: [{}], rows: [{}]}")
    assert not cooker.merge_used([log], used, project.config()).gone
    assert not project.cook(used="used.yaml").diagnostics
    log.unlink()
    play(runtime, project.bundle, log, script)
    assert log.read_bytes() == log_of(
        *("hit product 07 A=1 B=NO", "hit product - A=0 B=1.10", "hit later - A=2 B=NO"),
        *("hit rows - A=2", "hit rows - B=2", "hit rows - A=3 B=1"),
    )


def test_it_compiles_as_cpp():
    flags = ["-x", "c++", "-fsyntax-only", "-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Wshadow"]
    assert not run(need("c++"), *flags, RUNTIME / "cooker_usage.c").stderr
