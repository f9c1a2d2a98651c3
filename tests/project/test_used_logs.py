"""Reading usage logs that were cut short or damaged."""

import pytest

import cooker
from support.playing import log_of, lookups_in

FIRST = ["hit lit 0a1b FOG=1 NAME=é%20x", "miss lit - FOG", "note sky -"]
SECOND = ["hit post - A=1", "hit lit - FOG=0"]


def whole_lines(lines, size):
    """A line counts once its checksum is whole, even without its line break."""
    return [line for at, line in enumerate(lines) if len(log_of(*lines[: at + 1])) - 1 <= size]


@pytest.mark.parametrize("filler", [b"", b"\0\0\0"])
def test_two_runs_that_were_cut_at_any_bytes_and_a_third_still_read(filler):
    first, second = log_of(*FIRST), log_of(*SECOND)
    for one in range(len(first) + 1):
        for other in range(len(second) + 1):
            kept = [*whole_lines(FIRST, one), *whole_lines(SECOND, other)]
            data = first[:one] + filler + second[:other] + filler
            assert lookups_in(data) == lookups_in(log_of(*kept))
            assert len(lookups_in(data + first)) == len(kept) + len(FIRST)


def test_a_log_that_was_written_in_text_mode_reads_after_any_cut():
    data, expected = log_of(*FIRST).replace(b"\n", b"\r\n"), lookups_in(log_of(*FIRST))
    assert lookups_in(data) == expected
    for size in range(len(data)):
        lookups = lookups_in(data[:size] + data)
        assert lookups == [*expected[: len(lookups) - len(expected)], *expected]


def test_any_wrong_byte_is_refused_or_changes_nothing():
    data = log_of(*FIRST) + log_of(*SECOND)
    expected, harmless = lookups_in(data), 0
    for at in range(len(data)):
        for byte in set(range(256)) - {data[at]}:
            try:
                assert lookups_in(data[:at] + bytes([byte]) + data[at + 1 :]) == expected
                harmless += 1
            except cooker.ProjectError as error:
                assert error.diagnostic.line - data[:at].count(b"\n") in (1, 2)  # The byte may be a line break.
    assert harmless < 10


@pytest.mark.parametrize(
    ("data", "line", "message"),
    [
        (log_of(*FIRST).replace(b"sky", b"sea"), 4, "does not match its checksum"),
        (log_of(*FIRST)[:-4] + log_of(*SECOND).replace(b"post", b"\xff\0"), 5, "does not match its checksum"),
        (log_of("hit lit 0a1"), 2, "damaged"),
        (b"?" + log_of(*FIRST)[1:], 1, "must start with the line '@cooker-usage 1'"),
        (log_of(*FIRST) + b"@cooker-usage 2\n", 5, "version 2"),
    ],
)
def test_damage_is_named_by_its_line_and_nothing_is_written(tmp_path, data, line, message):
    (log := tmp_path / "a.log").write_bytes(data)
    (used := tmp_path / "used.yaml").write_text("used:  # mine\n")
    with pytest.raises(cooker.ProjectError, match=f"a.log:{line}: .*{message}"):
        cooker.merge_used([log], used)
    assert (log.read_bytes(), used.read_text()) == (data, "used:  # mine\n")


def test_damaged_lines_may_be_skipped(tmp_path):
    data = log_of("hit a -", "hit b -", "hit c -").replace(b"hit b", b"hit x").partition(b"\n")[2]
    (log := tmp_path / "a.log").write_bytes(data)
    merge = cooker.merge_used([log], tmp_path / "used.yaml", skip_damaged=True)
    assert (merge.new, [each.line for each in merge.warnings]) == ({"a": [{}], "c": [{}]}, [1, 2])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_log_that_was_saved_with_a_byte_order_mark_merges_like_the_original(tmp_path, encoding):
    text = log_of(*SECOND, FIRST[0]).decode()
    for name, data in {"plain": text.encode(), "saved": f"\ufeff{text}".replace("\n", "\r\n").encode(encoding)}.items():
        (tmp_path / f"{name}.log").write_bytes(data)
        cooker.merge_used([tmp_path / f"{name}.log"], tmp_path / f"{name}.yaml")
    assert (tmp_path / "saved.yaml").read_bytes() == (tmp_path / "plain.yaml").read_bytes()


def test_a_bundle_is_named_for_what_it_is(tmp_path, samples):
    with pytest.raises(cooker.ProjectError, match="this is a bundle"):
        cooker.merge_used([samples], tmp_path / "used.yaml")
