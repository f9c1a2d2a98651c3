"""Axes whose values are names, with every compiler. Each source gives its result as the size of its workgroup."""

import pytest

import cooker
from support.gpu import unpack
from support.project import place

PLAIN = ["LOW", "MEDIUM", "HIGH"]
ORDERED = {"values": PLAIN, "default": "HIGH"}
ENTRY = "\n[numthreads(N, 1, 1)] void CS() {}"


def choosing(condition, before=""):
    return f"{before}\n#if {condition}\n#define N 2\n#else\n#define N 1\n#endif{ENTRY}"


def chosen(project, **settings):
    """The values of Q for which the source gives 2."""
    project.cook(**settings)
    rows = cooker.Bundle(project.bundle, in_memory=True)["main"]
    return {row.defines.get("Q") for row in rows if row.stage("compute").header.workgroup_size[0] == 2}


@pytest.mark.parametrize(
    ("before", "condition", "expected"),
    [
        ("", "Q == MEDIUM", {"MEDIUM"}),
        ("", "LOW != (Q) && !(Q == HIGH)", {"MEDIUM"}),
        ("#define LOW 1", "Q == MEDIUM", {"MEDIUM"}),
        ("#define LOW 0", "Q == MEDIUM || Q == HIGH", {"MEDIUM", "HIGH"}),
        ("#define LOW 2", "Q == LOW", {"LOW"}),
        ("#define LOW 3\n#define MEDIUM 2\n#define HIGH 1", "Q >= MEDIUM", {"LOW", "MEDIUM"}),
        ("#define IS(value) (Q == value)", "IS(HIGH)", {"HIGH"}),
        ("#define BEST HIGH\n#define MINE Q", "MINE == BEST", {"HIGH"}),
        ("enum Quality { LOW, MEDIUM, HIGH };", "Q == HIGH", {"HIGH"}),
        ("struct S { float LOW; }; static const int MEDIUM = 1;", "Q == HIGH", {"HIGH"}),
        ("#define JOIN2(a, b) a##b\n#define JOIN(a, b) JOIN2(a, b)\n#define IS_LOW 1", "JOIN(IS_, Q)", {"LOW"}),
        ("#define J2(a, b) a##b\n#define J(a, b) J2(a, b)\n#define A_LOW 1", "J(A_, Q) || Q == HIGH", {"LOW", "HIGH"}),
        ("", "NOT_DEFINED == HIGH || Q == LOW", {"LOW"}),
    ],
)
def test_a_condition_tells_the_names_apart(project, any_compiler, before, condition, expected):
    project.add(choosing(condition, before), permutations={"Q": PLAIN})
    assert chosen(project) == expected


def test_a_define_may_hold_the_comparison_or_a_number(project, any_compiler):
    project.add(choosing("USE_BEST"), permutations={"Q": PLAIN}, defines={"USE_BEST": "(Q == HIGH)"})
    assert chosen(project) == {"HIGH"}
    assert chosen(project, defines={"LOW": 0}) == {"HIGH"}


def test_names_beside_numbers_and_rows_without_the_axis(project, any_compiler):
    project.add(choosing("Q == AUTO || Q == 1"), permutations=[{"Q": 0}, {"Q": 1}, {"Q": "AUTO"}, {"Q": "OFF"}, {}])
    assert chosen(project) == {"1", "AUTO"}


def test_a_plain_define_may_be_compared_with_any_name(project, any_compiler):
    project.add(choosing("PLATFORM == PC || PLATFORM != PHONE"))
    assert project.header(defines={"PLATFORM": "PHONE"}).workgroup_size[0] == 1
    assert project.header(defines={"PLATFORM": "PC"}).workgroup_size[0] == 2


def test_a_guard_may_give_the_default(project, any_compiler):
    guard = "#ifndef Q\n#define Q LOW\n#endif"
    project.add(choosing("Q == HIGH", guard))
    assert chosen(project, axes={"Q": PLAIN}) == set()
    assert "Q has no value HIHG" in project.error(axes={"Q": PLAIN}, defines={"Q": "HIHG"}).message
    project.add(choosing("Q == LOW && Q != MEDIUM", guard), permutations=[{}, {"Q": "HIGH"}])
    assert chosen(project) == {None}


@pytest.mark.parametrize(
    "guard", ["#ifndef Q\n#define Q LOW\n#endif", "#if !defined(Q)\n// why\n#define Q LOW\n#endif"]
)
def test_a_default_is_a_name_even_where_no_axis_is_declared(project, any_compiler, guard):
    for condition, holds in (("Q == HIGH", False), ("HIGH != Q && Q == LOW", True), ("Q == 0 && !Q", True)):
        project.add(choosing(condition, guard))
        assert project.header().workgroup_size[0] == 1 + holds, condition
    project.add(choosing("Q >= HIGH", guard))
    assert "LOW and HIGH have no order" in project.error().message


def test_the_closest_value_of_an_ordered_axis_stands_in(project):
    project.add(choosing("Q > LOW"), permutations={"Q": {"values": [*PLAIN, "ULTRA"], "default": "ULTRA"}})
    project.cook(narrow={"Q": PLAIN})
    assert cooker.Bundle(project.bundle, in_memory=True)["main"].permutation().defines == {"Q": "HIGH"}
    (project.root / "used.yaml").write_text("used: {main: [{Q: LOW}, {Q: HIGH}]}")
    project.cook(used="used.yaml")
    assert cooker.Bundle(project.bundle, in_memory=True)["main"].nearest({"Q": "ULTRA"})[1] == {"Q": "HIGH"}


def test_a_type_can_be_tested_and_used(project, any_compiler):
    source = choosing("Q == float", "RWBuffer<Q> B;").replace("{}", "{ B[0] = (Q)1; }")
    project.add(source, permutations={"Q": ["uint", "float"]})
    assert chosen(project) == {"float"}


def test_an_ordered_axis_has_a_default_of_its_own(project, any_compiler):
    project.add(choosing("Q >= MEDIUM"), permutations={"Q": ORDERED})
    assert chosen(project) == {"MEDIUM", "HIGH"}
    assert cooker.Bundle(project.bundle, in_memory=True)["main"].permutation().defines == {"Q": "HIGH"}
    assert chosen(project, narrow={"Q": ["LOW", "MEDIUM"]}) == {"MEDIUM"}


def test_the_configs_order_serves_an_axis_and_a_define(project, any_compiler):
    project.add(choosing("Q < HIGH"), axes="Q")
    assert chosen(project, axes={"Q": ORDERED}) == {"LOW", "MEDIUM"}
    assert chosen(project, axes={"Q": {"values": PLAIN[::-1]}}) == set()
    project.add(choosing("Q < HIGH"))
    assert project.header(axes={"Q": ORDERED}, defines={"Q": "LOW"}).workgroup_size[0] == 2


@pytest.mark.parametrize(
    ("before", "condition", "message"),
    [
        ("", "Q >= MEDIUM", "'Q: {values: [...], default: LOW}'"),
        ("", "Q == HIHG", "Q has no value HIHG; did you mean 'HIGH'"),
        ("#define IS(value) (value == Q)", "IS(high)", "Q has no value high"),
        ("#define LOW 0", "Q == MEDUIM", "Q has no value MEDUIM"),
        ("", "Q", "Q takes names"),
        ("", "Q == LOW || MEDIUM", "Q takes names"),
        ("", "Q == 1", "Q takes names"),
        ("", "(Q & HIGH) != 0", "Q takes names"),
        ("#define LOW 1", "Q > MEDIUM", "only some of the values of Q: define MEDIUM too"),
    ],
)
def test_errors_in_conditions(project, any_compiler, before, condition, message):
    project.add(choosing(condition, before), permutations={"Q": PLAIN})
    error = project.error()
    assert (message in error.message, place(error)) == (True, ("main.hlsl", 2)), error


@pytest.mark.parametrize("absent", ["ULTRA", "TIER3"])
def test_a_value_that_only_other_shaders_have_is_false_with_a_warning(project, any_compiler, absent):
    project.add(choosing(f"Q == {absent} || Q == TIER1"), permutations={"Q": ["TIER1", "TIER2"]})
    [said] = project.cook().diagnostics
    assert (said.severity, f"Q has no value {absent}" in said.message, chosen(project)) == ("warning", True, {"TIER1"})


def in_code(expression, before=""):
    return f"{before}\nRWStructuredBuffer<uint> Out : register(u0);\n[numthreads(1, 1, 1)] void CS() {{ {expression} }}"


@pytest.mark.parametrize("specialize", [[], ["Q"]], ids=["compiled", "specialized"])
@pytest.mark.parametrize(
    ("before", "statement", "expected"),
    [
        ("", "Out[0] = Q == MEDIUM;", [0, 1, 0]),
        ("", "Out[0] = Q >= MEDIUM;", [0, 1, 1]),
        ("#define AT_LEAST(a, b) ((a) >= (b))", "Out[0] = AT_LEAST(Q, MEDIUM);", [0, 1, 1]),
        ("bool Best(int q) { return q == HIGH; }", "Out[0] = Best(Q);", [0, 0, 1]),
        ("enum Quality { HIGH = 5, MEDIUM, LOW };", "Out[0] = (uint)Q;", [7, 6, 5]),
    ],
)
def test_code_may_compare_the_names(project, gpu, before, statement, expected, specialize):
    project.add(in_code(statement, before), permutations={"Q": ORDERED}, specialize=specialize)
    project.cook()
    results = (gpu.dispatch(project.bundle, {"u0": bytes(4)}, defines={"Q": each})["u0"] for each in PLAIN)
    assert unpack("I", b"".join(results)) == expected


@pytest.mark.parametrize(
    ("before", "statement", "message"),
    [
        ("", "Out[0] = Q > LOW;", "the names of Q have no order"),
        ("", "if (Q) Out[0] = Q == LOW;", "Q takes names"),
        ("", "Out[0] = !Q;", "Q takes names"),
        ("", "Out[0] = Q == 1;", "Q takes names"),
        ("#define LOW 2", "Out[0] = Q == MEDIUM;", "only some of the values"),
        ("static const int LOW = 2;", "Out[0] = Q == MEDIUM || Q == LOW;", "only some of the values"),
    ],
)
def test_errors_in_code(project, any_compiler, before, statement, message):
    project.add(in_code(statement, before), permutations={"Q": PLAIN})
    errors = [each for each in project.attempt().diagnostics if each.severity == "error"]
    assert {(message in each.message, place(each)) for each in errors} == {(True, ("main.hlsl", 3))}, errors


@pytest.mark.parametrize(
    ("lines", "warns"),
    [
        ("#ifdef FOG\n#define A\n#endif", True),
        ("#ifndef FOG\n#define A\n#endif", True),
        ("#if defined(FOG) && !defined(B)\n#define A\n#endif", True),
        ("#ifndef FOG\n#define FOG 0\n#endif", False),
        ("#if !defined(FOG)\n#error Set it.\n#endif", False),
        ("#if defined(FOG) && FOG\n#define A\n#endif", False),
        ("#ifdef FOG\n#if FOG\n#define A\n#endif\n#endif", False),
        ("#ifdef FOG\n#else\n#define FOG 1\n#endif", False),
    ],
)
def test_ifdef_of_an_axis_that_is_always_defined(project, any_compiler, lines, warns):
    source = f"{lines}\n#define N (FOG + 1){ENTRY}"
    project.add(source, permutations={"FOG": [False, True]})
    said = [(place(each), "every permutation defines FOG" in each.message) for each in project.cook().diagnostics]
    assert said == [(("main.hlsl", 1), True)] * warns


def test_ifdef_is_fine_where_a_row_leaves_the_axis_out(project):
    project.add(choosing("defined(Q)"), permutations=[{}, {"Q": 0}])
    assert (project.cook().diagnostics, chosen(project)) == ([], {"0"})


def test_an_axis_is_called_idle_only_where_that_is_proved(project):
    rows = [{"A": 0, "Q": 0}, {"A": 0, "Q": 1}, {"A": 1, "Q": 1}]
    project.add(choosing("A && Q"), permutations=rows)
    assert project.cook().diagnostics == []
    assert not any(each.idle for each in cooker.axis_costs(cooker.Bundle(project.bundle, in_memory=True)["main"]))
    project.add(choosing("A"), permutations=[*rows, {"A": 1, "Q": 0}])
    assert "axis Q changes nothing" in project.cook().diagnostics[0].message


@pytest.mark.parametrize(
    ("axis", "message"),
    [({"default": "LOW"}, "needs 'values'"), ({"values": PLAIN, "default": "HIHG"}, "did you mean 'HIGH'")],
)
def test_a_wrong_ordered_axis(project, axis, message):
    project.add(choosing("1"), permutations={"Q": axis})
    assert message in project.error().message


def test_has_include_depends_on_the_file(project, any_compiler):
    project.add(choosing('defined(__has_include) && __has_include("extra.hlsli")'))
    assert project.header().workgroup_size[0] == 1
    project.write("extra.hlsli", "")
    assert project.header().workgroup_size[0] == 2
