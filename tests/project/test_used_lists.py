"""Used lists: the shaders that they do not mention, and adding to one that someone keeps by hand."""

import random
from itertools import product

import pytest

import cooker
from cooker.project.exclusions import Exclusions
from cooker.project.used import Use, UsedList
from cooker.watcher.recorder import Recorder

SOURCE = "float4 PS() : SV_Target { return A + 2 * B; }"
SHADER = {"source": "main.hlsl", "stages": {"pixel": "PS"}, "permutations": {"A": [0, 1], "B": [0, 1]}}


def cook(project, used, **settings):
    """Returns the permutations of each shader, as their values in a row, and the messages."""
    project.write("main.hlsl", SOURCE)
    (project.root / "used.yaml").write_text(f"used: {used}")
    result = project.cook(used="used.yaml", **settings)
    shaders = (item for path in result.bundles for item in cooker.Bundle(path, in_memory=True).items())
    rows = {name: ["".join(each.defines.values()) for each in shader] for name, shader in shaders}
    return rows, [each.message for each in result.diagnostics]


def test_shaders_that_were_never_recorded_keep_their_default_and_are_named_once(project):
    project.manifest(lit=SHADER, tonemap=SHADER, debug_view=SHADER)
    project.manifest("more.yaml", bloom=SHADER)
    for _ in ("cold", "fresh"):
        rows, [message] = cook(project, "{lit: [{A: 1}], debug_view: []}", warnings_as_errors=True)
        assert rows == {"lit": ["10"], "tonemap": ["00"], "bloom": ["00"]}
        assert "is cooked: bloom, tonemap. " in message


@pytest.mark.parametrize(
    ("used", "kept", "messages"),
    [
        ("{}", ["a.x", "a.y", "b"], 1),
        ("{b: , a.x: [{}], a.y: [{}]}", ["a.x", "a.y", "b"], 1),
        ("{b: [{A: 7}, {A: 7, B: 1}], a.x: [{}], a.y: [{}]}", ["a.x", "a.y", "b"], 2),
        ('{"a.*": [], b: [{}]}', ["b"], 0),
        ('{"a.*": [], a.y: [{}], b: [{}]}', ["a.y", "b"], 0),
        ('{"*": [{}], b: []}', ["a.x", "a.y"], 0),
    ],
)
def test_only_an_empty_list_leaves_a_shader_out(project, used, kept, messages):
    project.manifest(**dict.fromkeys(("a.x", "a.y", "b"), SHADER))
    rows, said = cook(project, used)
    assert (rows, len(said)) == (dict.fromkeys(kept, ["00"]), messages)  # noqa: RUF024


def test_a_shader_whose_entries_a_tier_drops_keeps_the_tiers_default(project):
    project.manifest(lit=SHADER)
    assert cook(project, "{lit: [{A: 0, B: 1}]}", narrow={"A": 1})[0] == {"lit": ["10"]}


def test_an_excluded_default_gives_way_to_the_first_permutation_that_is_left(project):
    axes = {"A": [0, 1]} | {f"X{at}": [0, 1] for at in range(60)} | {"B": [0, 1]}
    exclude = [{"A": 0, "B": 0}, {"A": 0, "B": 1}, *({f"X{at}": 1, f"X{at + 30}": 1} for at in range(30))]
    rows = [{"A": 0, "B": 0}, {"A": 1, "B": 1}]
    project.manifest(
        huge=SHADER | {"permutations": axes, "exclude": exclude},
        listed=SHADER | {"permutations": rows, "exclude": [{"A": 0}]},
    )
    assert cook(project, "{}")[0] == {"huge": ["1" + "0" * 61], "listed": ["11"]}


def test_indexed_exclusions_agree_with_testing_each_in_turn():
    rng = random.Random(0)
    for _ in range(500):
        sizes = [rng.randint(1, 3) for _ in range(5)]
        listed = [
            {axis: rng.sample(range(sizes[axis]), rng.randint(0, sizes[axis])) for axis in rng.sample(range(5), count)}
            for count in rng.choices(range(4), (1, 20, 60, 60), k=rng.randrange(12))
        ]
        rows, exclusions = list(product(*map(range, sizes))), Exclusions(listed)
        kept = [row for row in rows if not any(all(row[at] in each[at] for at in each) for each in listed)]
        assert [row for row in rows if not exclusions.drops(row)] == kept
        assert exclusions.first_kept(sizes) == next(iter(kept), None)


def test_the_order_of_several_lists_has_no_repeats(tmp_path):
    first = b"used:\norder: [{shader: b, defines: {A: 1, B: true}}, {shader: a, key: 0010}, {shader: a, key: FF}]"
    second = b"used:\norder: [{shader: a}, {shader: b, defines: {B: 1, A: 1}, key: ''}, {shader: a, key: ff}]"
    assert UsedList({tmp_path / "1": first, tmp_path / "2": second}).order == [
        Use("b", {"A": "1", "B": "1"}, b""),
        Use("a", {}, b"\x00\x10"),
        Use("a", {}, b"\xff"),
        Use("a", {}, b""),
    ]


def test_the_order_does_not_decide_what_is_cooked(project):
    project.manifest(lit=SHADER)
    assert cook(project, "{lit: [{A: 1}]}\norder: [{shader: lit, defines: {B: 1}}]")[0] == {"lit": ["10"]}


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("lit", "must be a mapping"),
        ("{defines: {}}", "needs a 'shader'"),
        ("{shader: a, keys: 00}", "did you mean 'key'"),
        ("{shader: a, key: abc}", "two hexadecimal digits"),
        ("{shader: a, key: 0x10}", "two hexadecimal digits"),
        (f"{{shader: a, key: {'00' * 65}}}", "at most 64 bytes"),
        ("{shader: a, defines: {'*': '*'}}", "cannot be the name of a define"),
    ],
)
def test_a_wrong_entry_of_the_order_is_named_by_its_line(tmp_path, entry, message):
    with pytest.raises(cooker.ProjectError, match=f"used.yaml:4: .*{message}"):
        UsedList({tmp_path / "used.yaml": f"used:\norder:\n- {{shader: a}}\n- {entry}".encode()})


# Each is a list after `a` has gained {N: x} and `z` has gained {}. What was added stands between « and ».
LISTS = [
    "«used:\n  a:\n    - {N: x}\n  z:\n    - {}\n»",
    "# nothing yet«\nused:\n  a:\n    - {N: x}\n  z:\n    - {}\n»",
    "used:  # é«\n  a:\n    - {N: x}\n  z:\n    - {}»\n",
    "# top\nused:\n  # 😀\n  a:  # why\n  - {N:  1} # boss«\n  - {N: x}»\n\n  # next\n  b: '*'«\n  z:\n  - {}»\n# end",
    "used:\n    a:\n        - N: 1\n          M: 2 # two«\n        - {N: x}\n    z:\n        - {}»",
    "used:\n  z: [{N: 1}«, {}»]  # one line\n  a:  # none yet«\n    - {N: x}»\n",
    "used:\n  a: [\n    {N: 1},  # one, two«\n    {N: x},»\n  ]\n  z: [\n    {N: 1}«,»  # one, two«\n    {}»\n  ]\n",
    '{"used": {"a": [{"N": "😀"}«, {N: x}»]«, z: [{}]»}}',
    "{used: {«a: [{N: x}], z: [{}]»}}",
    "---\nused:\n  a: '*'\n  z: []  # left out on purpose\n...\n",
]


@pytest.mark.parametrize("marked", LISTS)
@pytest.mark.parametrize(
    ("start", "encoding", "newline"), [("", "utf-8", "\n"), ("\ufeff", "utf-8", "\r\n"), ("\ufeff", "utf-16-le", "\n")]
)
def test_recording_only_adds_to_a_list(tmp_path, marked, start, encoding, newline):
    parts = marked.replace("»", "«").replace("\n", newline if "\n" in marked.split("«")[0] else "\n").split("«")
    file = tmp_path / "used.yaml"
    file.write_bytes((start + "".join(parts[::2])).encode(encoding))
    for _ in ("new", "known"):
        Recorder(file).add([("a", {"N": "x"}), ("z", {}), ("a", {"N": "x"})])
        assert file.read_bytes().decode(encoding) == start + "".join(parts)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (b"used: {}  # caf\xe9\n", b"used:  # caf\xe9\n  a:\n    - {N: x}\n"),
        (b"used: {a: }", b"used: {a: [{N: x}] }"),
        (b"used:\n  a: &both [{}]\n  b: *both # same\n", b"used:\n  a: &both [{}, {N: x}]\n  b: [{}] # same\n"),
        (b"used:\n  b: &both [{}]\n  a: *both\n", b"used:\n  b: &both [{}]\n  a: [{}, {N: x}]\n"),
    ],
)
def test_recording_into_empty_values_and_aliases(tmp_path, before, after):
    (file := tmp_path / "used.yaml").write_bytes(before)
    Recorder(file).add([("a", {"N": "x"})])
    assert file.read_bytes().replace(b"] }", b"]}") == after.replace(b"] }", b"]}")


def test_a_list_that_is_broken_meanwhile_is_left_alone(tmp_path):
    recorder = Recorder(file := tmp_path / "used.yaml")
    file.write_text("used:\n  a: [\n")
    for _ in range(2):
        with pytest.raises(cooker.ProjectError, match="bad YAML"):
            recorder.add([("a", {})])
    assert file.read_text() == "used:\n  a: [\n"
