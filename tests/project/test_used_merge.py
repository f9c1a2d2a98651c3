"""`cooker used merge`."""

import random
from itertools import permutations, product

import pytest
import yaml

import cooker
from cooker.project import used_edits, used_merge
from cooker.project.catalog import Catalog
from cooker.project.used import Use, UsedList
from support.playing import log_of
from support.project import place
from support.tools import COOKER, run

SHADER = {"source": "main.hlsl", "stages": {"pixel": "PS"}, "permutations": {"A": [0, 1], "B": [0, 1, 2]}}


@pytest.fixture
def used(tmp_path):
    return tmp_path / "used.yaml"


def merge(used, *inputs, config=None):
    """An input is the text of a list, or the lines of a log."""
    files = [used.with_name(f"input{at}") for at in range(len(inputs))]
    for file, each in zip(files, inputs, strict=True):
        file.write_bytes(each.encode() if isinstance(each, str) else log_of(*each))
    return cooker.merge_used(files, used, config)


def read(used):
    return UsedList({used: used.read_bytes()})


def played(shaders):
    return [f"hit {name} -" for name in shaders]


def order_in(used):
    return "".join(use.shader for use in read(used).order)


def test_the_command_says_what_is_new_and_what_is_gone(project):
    project.manifest(lit=SHADER, debug=SHADER)
    before = "# by hand\nused:\n  lit:\n    - {A: 1}  # boss\n  old: [{}]\n  debug: []\n"
    (project.root / "used.yaml").write_text(before)
    lines = ["hit lit 0a1b A=1 B=0", "miss lit - B=2", "miss lit - B=3", "hit debug - A=0 B=0", "hit lit - A=0 B=2"]
    (project.root / "a.log").write_bytes(log_of(*lines))
    done = project.cli("used", "merge", "*.log", "-o", "used.yaml")
    assert done.stdout == "new: lit {B=2}\nused.yaml: 1 new permutation, and 2 new uses in the order\n"
    assert "used.yaml:5: warning: this used permutation no longer exists: there is no shader 'old'" in done.stderr
    assert "a.log:4: warning: this used permutation no longer exists: axis B of 'lit' has no value '3'" in done.stderr
    assert "a.log:5: warning: the game used 'debug', but the list leaves it out" in done.stderr
    assert (project.root / "used.yaml").read_text() == before.replace("boss\n", "boss\n    - {B: '2'}\n") + (
        "order:\n  - {shader: lit, defines: {A: '1', B: '0'}, key: \"0a1b\"}\n  - {shader: lit, defines: {B: '2'}}\n"
    )
    again = project.json("used", "merge", "a.log", "used.yaml", "-o", "used.yaml")
    assert (again["new"], again["ordered"], len(again["gone"])) == ({}, 0, 2)


def test_the_command_works_outside_a_project(tmp_path):
    (tmp_path / "a.log").write_bytes(log_of("miss lit - B=3"))
    (tmp_path / "empty.log").touch()
    done = run(*COOKER, "used", "merge", "a.log", "empty.log", "-o", "used.yaml", cwd=tmp_path)
    assert "nothing was checked" in done.stdout
    assert read(tmp_path / "used.yaml").defines() == {"lit": [{"B": "3"}]}
    done = run(*COOKER, "used", "merge", "b.log", "-o", "used.yaml", cwd=tmp_path, ok=2)
    assert "b.log: error: cannot read the file" in done.stderr


@pytest.mark.parametrize(
    ("before", "runs", "after"),
    [
        ("", ["zab"], "zab"),
        ("", ["mxyz", "mab", "mab"], "maxbyz"),
        ("", ["mabc", "mc"], "mcab"),
        ("cba", ["abc"], "cba"),
        ("abc", ["xaybz"], "xaybzc"),
    ],
)
def test_the_order_for_a_loading_screen(used, before, runs, after):
    merge(used, played(before))
    merge(used, *map(played, runs))
    assert order_in(used) == after


def test_each_run_of_one_log_starts_at_the_beginning(used, tmp_path):
    (log := tmp_path / "a.log").write_bytes(log_of(*played("mxyz")) + log_of(*played("ma")))
    cooker.merge_used([log], used)
    assert order_in(used) == "maxyz"


def random_entry(chance, names, wild=()):
    values = {"A": ["0", "1", *wild], "B": ["0", "1", "2", *wild], "Q": ["LOW", "HIGH", *wild]}
    return {name: chance.choice(values[name]) for name in names if chance.random() < 0.7}


def random_inputs(chance):
    def line():
        defines = "".join(f" {name}={value}" for name, value in random_entry(chance, "ABQ").items())
        return f"miss {chance.choice(['s.x', 's.y', 'rows'])} {chance.choice(['-', '01'])}{defines}"

    def a_list():
        names = chance.sample(["s.x", "s.y", "s.*", "rows"], 2)
        entries = {name: [random_entry(chance, "ABQ", "*") | chance.choice([{}, {}, {"*": "*"}])] for name in names}
        return yaml.safe_dump({"used": entries, "order": [{"shader": "s.x", "defines": random_entry(chance, "AB")}]})

    return [a_list(), a_list(), [line() for _ in range(8)], [line() for _ in range(8)]]


@pytest.mark.parametrize("is_in_a_project", [False, True])
def test_random_merges_are_stable_and_cook_all_that_was_asked_for_in_every_tier(project, used, is_in_a_project):
    rows = [{"A": 1, "B": 1}, {"A": 0}, {"B": 2}, {"A": 0, "B": 1}, {"A": 1, "B": 0}]
    shader = SHADER | {"axes": ["Q"], "exclude": [{"A": 0, "B": 2}]}
    project.manifest(**{"s.x": shader, "s.y": shader, "rows": SHADER | {"permutations": rows, "axes": ["Q"]}})
    project.settings["axes"] = {"Q": ["LOW", "HIGH"]}
    tiers = [project.config(), project.config(narrow={"B": [1, 2]}), project.config(axes={"Q": ["HIGH", "LOW"]})]
    config = tiers if is_in_a_project else None
    shaders = [each for tier in tiers for each in Catalog(tier).shaders()]
    for seed in range(25):
        inputs, results = random_inputs(random.Random(seed)), set()
        for shuffled in list(permutations(inputs))[::7]:
            used.unlink(missing_ok=True)
            merge(used, *shuffled, config=config)
            results.add(used.read_bytes())
        again = merge(used, *inputs, config=config)
        assert (results, again.new, again.ordered) == ({used.read_bytes()}, {}, 0)

        asked = {}
        for _, name, _, *defines in map(str.split, inputs[2] + inputs[3]):
            asked.setdefault(name, []).append(dict(each.split("=") for each in defines))
        texts = (*inputs[:2], yaml.safe_dump({"used": asked}))
        plain = UsedList({used.with_name(str(at)): text.encode() for at, text in enumerate(texts)})
        merged = read(used)
        assert [merged.rows_of(each, []) for each in shaders] == [plain.rows_of(each, []) for each in shaders]


@pytest.mark.parametrize(
    ("entries", "is_new"),
    [
        ("lit: '*'", False),
        ("l*: [{A: 1, WIND: 1}]", False),
        ("lit: [{A: '*'}]", False),
        ("lit: [{A: 1, '*': '*'}]", False),
        ("lit: [{B: '*'}]", True),
        ("lit: [{A: 1, WIND: '*'}]", True),
        ("x*: '*'", True),
    ],
)
def test_a_use_that_an_entry_covers_is_not_added(project, used, entries, is_new):
    project.manifest(lit=SHADER)
    used.write_text(f"used:\n  {entries}\n")
    assert bool(merge(used, ["hit lit - A=1 B=0"], config=project.config()).new) == is_new
    assert read(used).order == [Use("lit", {"A": "1", "B": "0"})]


def test_what_another_tier_could_cook_is_kept(project, used):
    project.manifest(lit=SHADER | {"exclude": [{"PLATFORM": "PHONE", "A": 1}]}, fog=SHADER | {"exclude": [{"B": 1}]})
    config = project.config(defines={"PLATFORM": "PHONE"}, narrow={"B": [0]})
    done = merge(used, ["hit lit - A=1 B=0", "hit fog - A=0 B=2", "hit fog - A=0 B=1"], config=config)
    assert done.new == {"fog": [{"A": "0", "B": "2"}], "lit": [{"A": "1", "B": "0"}]}
    assert [place(each) for each in done.gone] == [("input0", 4)]


def test_a_broken_manifest_loses_no_use(project, used):
    project.write("main.yaml", "shaders: [")
    done = merge(used, ["hit lit - A=1"], config=project.config())
    assert (done.new, done.gone) == ({"lit": [{"A": "1"}]}, [])
    assert "a manifest has an error" in done.warnings[0].message


# Each is a list after `b` was played between `a` and `c`. What was added stands between « and ».
A, B, C = "{shader: a}", "{shader: b, defines: {}}", "{shader: c}"
ALL = ["{shader: a, defines: {}}", B, "{shader: c, defines: {}}"]
BLOCK = "".join(f"\n  - {each}" for each in ALL)
ORDERS = [
    f"used: {{'*': '*'}}\n# end«\norder:{BLOCK}\n»",
    f"---\nused: {{'*': '*'}}\n«order:{BLOCK}\n»...\n",
    f"order:  # none yet«{BLOCK}»\nused: {{'*': '*'}}\n",
    f"order: [«{', '.join(ALL)}»]\nused: {{'*': '*'}}\n",
    f"{{used: {{'*': '*'}}«, order: [{', '.join(ALL)}]»}}",
    f"used: {{'*': '*'}}\norder:\n- shader: a  # menu«\n- {B}»\n# level\n- {C}\n- {A}\n",
    f"used: {{'*': '*'}}\norder:  # why«\n    - {ALL[0]}\n    - {B}»\n    # level\n    - {C}",
    f"used: {{'*': '*'}}\norder: [{A}, «{B}, »{C}]",
    f"used: {{'*': '*'}}\norder: [\n  {A},  # menu«\n  {B},\n  {ALL[2]},»\n]",
]


@pytest.mark.parametrize(("marked", "newline"), list(product(ORDERS, ["\n", "\r\n"])))
def test_the_order_is_edited_in_place(used, marked, newline):
    parts = marked.replace("»", "«").replace("\n", newline).split("«")
    used.write_bytes("".join(parts[::2]).encode())
    merge(used, played("abc"))
    assert used.read_bytes().decode() == "".join(parts)


def test_lists_join_as_they_do_in_a_config_and_a_new_one_keeps_the_comments(used):
    hand = "# mine\nused:\n  a: []\n  b:\n  c: [{N: 1}]  # boss\n"
    merge(used, "used: {a: [{}], b: [], c: [{N: 1}, {N: '*'}], d: []}\norder: [{shader: c, key: '01'}]", hand)
    assert used.read_text() == (
        "# mine\nused:\n  a: [{}]\n  b: []\n  c: [{N: 1}, {N: '*'}]  # boss\n  d: []\n"
        'order:\n  - {shader: c, defines: {}, key: "01"}\n'
    )


@pytest.mark.parametrize(
    "text", ["NO", "1.10", "null", "~", "007", "a: b, {c}", "'\"#", "é😀", "&x", "a\xa0", "\u2028 "]
)
def test_text_stays_text(used, text):
    escaped, shader = text.replace(" ", "%20"), text if text.isprintable() else "s"
    merge(used, [f"hit {shader.replace(' ', '%20')} - NO={escaped}"])
    assert read(used).order == [Use(shader, {"NO": text})]
    assert yaml.safe_load(used.read_bytes())["used"] == {shader: [{"NO": text}]}


@pytest.mark.parametrize(
    "line", ["miss * -", "miss s - A=*", "miss s - *=1", "miss s - A=%0a", "miss s - A=\udce9", "miss  -", "miss << -"]
)
def test_a_miss_that_no_list_can_name_is_reported(used, line):
    done = merge(used, [line, "hit s -"])
    assert (done.new, [place(each) for each in done.gone]) == ({"s": [{}]}, [("input0", 2)])


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("b.log", log_of("hit b -"), "would overwrite this usage log"),
        ("cooker.yaml", b"manifests: src\n", "unknown key 'manifests'"),
        ("all.hlsli", b'#include "a.hlsli"\n', "is no used list"),
        ("a.bundle", b"COOKER\r\n\2\0\0\0", "binary"),
        ("used.yaml", b"used: [\n", "bad YAML"),
    ],
)
def test_an_output_that_is_no_list_is_left_alone(tmp_path, name, data, message):
    (output := tmp_path / name).write_bytes(data)
    with pytest.raises(cooker.ProjectError, match=message):
        merge(output, played("a"))
    assert output.read_bytes() == data


def test_an_edit_during_the_merge_is_not_lost(used, monkeypatch):
    def edit_meanwhile(*arguments):
        used.write_text("used: {mine: [{}]}")
        return used_edits.with_entries(*arguments)

    monkeypatch.setattr(used_merge, "with_entries", edit_meanwhile)
    with pytest.raises(cooker.ProjectError, match="changed during the merge"):
        merge(used, played("a"))
    assert used.read_text() == "used: {mine: [{}]}"


def test_a_list_too_large_for_a_cook_is_not_written(used, monkeypatch):
    monkeypatch.setattr(used_edits, "MAX_BYTES", 100)
    with pytest.raises(cooker.ProjectError, match="which a cook cannot read"):
        merge(used, played("abcdef"))
    assert not used.exists()
