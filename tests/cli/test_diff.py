"""What a commit changed."""

import html
import random
from functools import cache
from itertools import pairwise
from types import SimpleNamespace

import pytest
from markdown_it import MarkdownIt

import cooker
from cooker.analysis.alignment import aligned
from cooker.cli.diff_markdown import markdown
from support.changes import add_two_shaders, move_the_frame
from support.project import SMALL


@pytest.fixture
def diff(project):
    project.add_small().cook(out="old")

    def after_a_cook(*options, ok=1, run=project.cli):
        project.cook()
        return run("diff", "old", "out", *options, ok=ok)

    return after_a_cook


def test_no_change_even_with_the_axes_in_another_order(project, diff):
    project.add(SMALL, permutations={"LEVEL": [2, 1, 0], "MOVED": [0, 1]})
    assert diff(ok=0, run=project.json) == {"changes": []}


def test_a_change_of_code_is_folded_by_its_condition(project, diff):
    project.edit("main.hlsl", "(MOVED + 1)", "(MOVED ? sin(Offset.x) : 1)")
    assert diff().stdout.startswith("main: 3 permutations with MOVED=1: code, +3 instructions (vertex)")
    diff("--fail-on", "layout", ok=0)
    lines = diff("main", "-p", "MOVED=1", "--disassemble").stdout.splitlines()
    assert any(line.startswith("+") and " Sin " in line for line in lines)


def test_new_ids_alone_change_no_line(project, diff):
    project.edit("main.hlsl", "return position +", "return sin(position) +")
    lines = diff("main", "--disassemble").stdout.splitlines()
    gone, come = ([line for line in lines if line.startswith(sign)] for sign in ("-%", "+%"))
    assert [line.split()[2] for line in gone] == ["OpFAdd"]
    assert [line.split()[2] for line in come if "OpExtInstImport" not in line] == ["OpExtInst", "OpFAdd"]


def test_a_change_of_layout_names_what_moved(project, diff):
    project.edit("main.hlsl", "float4 Offset;", "float Before; float4 Offset;")
    assert "Object.Offset: offset 0 -> 16" in diff("--fail-on", "layout").stdout
    assert {each["kind"] for each in diff(run=project.json)["changes"]} == {"layout"}


def test_added_and_removed(project, diff):
    project.add(SMALL, permutations={"MOVED": [0, 1], "LEVEL": [0, 1, 3]})
    changes = [(each["kind"], each["defines"]["LEVEL"]) for each in diff(run=project.json)["changes"]]
    assert changes == [("removed", "2")] * 2 + [("added", "3")] * 2


def test_a_new_axis_does_not_hide_a_change_of_layout(project, diff):
    source = SMALL.replace("float4 Offset;", "float4 Before, Offset;").replace("LEVEL +", "LEVEL + NEW +")
    project.add(source, permutations={"NEW": [0, 1], "MOVED": [0, 1], "LEVEL": [0, 1, 2]})
    changes = diff("--fail-on", "layout", run=project.json)["changes"]
    assert [(each["kind"], each["defines"]["NEW"]) for each in changes] == [("layout", "0")] * 6 + [("added", "1")] * 6
    assert "Before" in diff("main", "--disassemble").stdout


def test_an_alignment_is_as_long_as_can_be():
    @cache
    def longest(old, new):
        if not old or not new:
            return 0
        return 1 + longest(old[1:], new[1:]) if old[0] == new[0] else max(longest(old[1:], new), longest(old, new[1:]))

    choose = random.Random(18)
    for _ in range(300):
        old, new = (tuple(choose.choices("abcd", k=choose.randrange(25))) for _ in range(2))
        pairs = aligned(old, new)
        assert all(old[a] == new[b] for a, b in pairs) and all(a < c and b < d for (a, b), (c, d) in pairwise(pairs))
        assert len(pairs) == longest(old, new)


def test_permutations_that_grew_are_not_folded_with_those_that_did_not(project, diff):
    project.edit("main.hlsl", "(MOVED + 1)", "(MOVED ? sin(Offset.x) : 3)")
    project.edit("main.hlsl", "position + ", "position - ")
    first, second = diff().stdout.splitlines()
    assert first.startswith("main: 3 permutations with MOVED=0: code") and "with MOVED=1: code, +3 " in second


def test_a_change_of_layout_that_shaders_share_is_printed_once(project):
    add_two_shaders(project).cook(out="old")
    move_the_frame(project)
    project.cook()
    text = project.cli("diff", "old", "out", "--all", ok=1).stdout
    assert text.count("Frame.Value19: offset 304 -> 320") == 1
    assert text.endswith("touches:\n  main (pixel): 2 permutations (all)\n  twin (pixel): 1 permutation with LIT=1\n")


def as_github_shows(comment):
    return MarkdownIt().enable("table").render(comment)


def test_markdown_groups_by_change_and_has_the_usual_exit_status(project):
    add_two_shaders(project).cook(out="old")
    assert "No permutation changed." in project.cli("diff", "old", "old", "--markdown").stdout
    move_the_frame(project)
    project.cook()
    page = as_github_shows(project.cli("diff", "old", "out", "--markdown", ok=1).stdout)
    assert "<strong>3 permutations</strong> of 2 shaders: 3 changed in layout" in page
    assert page.count("<li><code>Frame.Value19: offset 304 -&gt; 320</code></li>") == 1
    assert "<summary>14 more lines</summary>" in page
    assert "<li><code>twin</code>: 1 with <code>LIT=1</code></li>" in page
    project.cli("diff", "old", "out", "--markdown", "--fail-on", "requires")
    assert "no disassembly" in project.cli("diff", "old", "out", "main", "--markdown", "--disassemble", ok=2).stderr


def test_names_stay_text_in_markdown_whatever_the_locale(project):
    name = "`a``|<img src=x>@team #1 *é* [b](c)"
    add_two_shaders(project, name).cook(out="old")
    move_the_frame(project)
    project.cook()
    comment = project.cli("diff", "old", "out", "--markdown", ok=1, env={"PYTHONIOENCODING": "ascii"}).stdout
    page = as_github_shows(comment)
    assert page.count(f"<code>{html.escape(name)}</code>") == page.count("@team") == 2


def test_a_comment_on_a_huge_change_fits_and_says_what_it_leaves_out():
    shaders = {f"é{at:04}": SimpleNamespace(name=f"é{at:04}", describe=lambda _: "") for at in range(3000)}
    changes = [cooker.Change(name, {}, "layout", ("pixel",), 1, (f"pixel: {name}.x added",)) for name in shaders]
    summary = cooker.summarize_changes(changes, shaders, shaders)
    comment = markdown(summary, {}, None, uncut=False)
    assert 50_000 < len(comment.encode()) < 65_536
    for entry, noun in (("| layout |", "rows"), ("#### In", "layout changes")):
        assert f"no room for {3000 - comment.count(entry):,} more {noun}" in comment
    assert markdown(summary, {}, None, uncut=True).count("| layout |") == 3000
