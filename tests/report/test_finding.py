"""Getting around the report: its address, the search, tables and the keyboard."""

import pytest

import cooker
from cooker.bundle.contents import Product, ShaderTable
from cooker.bundle.writer import write_bundle
from cooker.model.axes import Axis

PIXEL = "[data-stage=pixel]"


def numbers(texts):
    return [int(each.replace(",", "")) for each in texts]


def test_a_link_a_reload_and_back_keep_the_view(at_samples):
    reader = at_samples().click("lit").choose(SHADOWS="SOFT").click("Material", PIXEL)
    seen, link = reader.text(), reader.page.url.partition("#")[2]
    assert "ShadowMap" in seen and "AlphaCutoff" in seen
    assert reader.reload().text() == seen
    assert reader.choose(FOG=1).text() != seen
    assert reader.back().text() == seen
    assert reader.back().choices()["SHADOWS"] == "NONE"
    assert "Shaders" in reader.back().text("#shaders")
    assert at_samples(link).text() == seen


def test_an_axis_change_keeps_what_is_open_and_where_it_is_scrolled(at_samples):
    reader = at_samples("shader=lit").click("SPIR-V", PIXEL)
    listing = reader.page.locator(f"{PIXEL} pre")
    listing.evaluate("pre => pre.scrollTo(0, 500)")
    reader.page.focus("select[name=SHADOWS]")
    assert "OpImageSampleDref" in reader.choose(SHADOWS="HARD").text(f"{PIXEL} pre")
    assert listing.evaluate("pre => pre.scrollTop") == 500
    assert reader.page.evaluate("document.activeElement.name") == "SHADOWS"


def test_an_excluded_choice_says_which_other_axis_moved(at_samples):
    reader = at_samples("shader=lit&.SHADOWS=SOFT")
    assert "LOW (not with these)" in reader.text("select[name=QUALITY]")
    assert "changes SHADOWS from SOFT to NONE" in reader.choose(QUALITY="LOW").text("#notice")
    assert reader.choices().items() >= {"QUALITY": "LOW", "SHADOWS": "NONE"}.items()
    assert reader.choose(FOG=1).text("#notice") == ""


@pytest.mark.parametrize(
    ("address", "message"),
    [
        ("shader=gone", "There is no shader gone."),
        ("shader=lit&.FOG=7", "lit has no FOG=7."),
        ("shader=lit&pin=lit&pin.GONE=1", "The pin: lit has no GONE=1."),
        ("shader=lit&view=list&page=-4&sort=%&filter=ZZ", "no one axis or value matches: zz."),
    ],
)
def test_a_link_from_another_cook_says_what_is_missing(at_samples, address, message):
    assert message in at_samples(address).text()


def test_the_totals_and_sorting(at_samples, samples):
    reader = at_samples()
    with cooker.Library(samples) as shaders:
        sizes = {name: len(each) for name, each in shaders.items()}
    assert reader.text(".totals").startswith(f"{len(sizes)} shaders {sum(sizes.values())} permutations")
    assert f"{samples.stat().st_size:,} bytes in 1 bundle" in reader.text(".totals")
    assert reader.click("shader", "#shaders thead").column("#shaders") == sorted(sizes)
    assert numbers(reader.click("permutations", "#shaders").column("#shaders", 2)) == sorted(sizes.values())[::-1]
    assert numbers(reader.click("permutations", "#shaders").column("#shaders", 2)) == sorted(sizes.values())


@pytest.mark.parametrize(
    ("words", "found"),
    [
        ("TERR", ["terrain"]),
        ("vignette", ["tonemap axis VIGNETTE"]),
        ("geometry skinned", ["wireframe stage geometry axis SKINNED"]),
        ("reinhard", ["tonemap value CURVE=REINHARD"]),
        ("nothing-like-it", []),
    ],
)
def test_the_search_says_why_each_shader_matches(at_samples, words, found):
    assert at_samples("shader=lit").type("#search", words).column("#shaders") == found


def test_a_match_opens_a_permutation_that_has_it(at_samples):
    reader = at_samples().type("#search", "lit ShadowMap fog=1").click("lit", "#shaders tbody")
    assert "ShadowMap" in reader.text("#stages") and reader.choices()["FOG"] == "1"


def test_back_returns_to_the_same_row(at_samples):
    reader = at_samples("shader=lit&view=list")
    reader.page.evaluate("scrollTo(0, 700)")
    reader.page.locator("#list tbody a").nth(30).evaluate("link => link.click()")
    assert reader.wait().page.evaluate("[scrollY, document.activeElement.tagName]") == [0, "MAIN"]
    assert reader.back().page.evaluate("scrollY") == 700


@pytest.mark.parametrize(
    ("text", "rows"),
    [("FOG = 1", 120), ("fog=true", 120), ("SHADOWS=HARD | SOFT", 144), ("SHADOWS=HARD|SOTF", None), ("A", None)],
)
def test_a_filter_as_people_type_it(at_samples, text, rows):
    reader = at_samples("shader=lit&view=list").type("#filter", text)
    assert (reader.text(".filter"), reader.count(".warning")) == (f"{rows or 240} of 240 permutations", not rows)


def test_any_shader_is_a_few_keys_away(at_samples):
    reader = at_samples()
    reader.page.keyboard.type("/terr\n")
    assert reader.wait().count("#stages [data-stage]") == 4
    at_samples()
    for _ in range(3):
        reader.page.keyboard.press("Tab")
    assert reader.page.evaluate("document.activeElement.id") == "shader"


def test_the_list_is_filtered_and_sorted(at_samples, samples):
    reader = at_samples("shader=lit").click("All permutations").type("#filter", "shadows=soft fog")
    wanted = list(cooker.Bundle(samples)["lit"].permutations({"SHADOWS": "SOFT", "FOG": 1}))
    assert len(reader.rows("#list")) == len(wanted)
    reader.page.click("[data-key='sort pixel code size']")
    assert numbers(reader.wait().column("#list", 4)) == sorted(each.stage("pixel").size for each in wanted)[::-1]
    assert reader.click("SHADOWS=SOFT", "#list tbody").choices()["FOG"] == "1"


@pytest.mark.parametrize("width", [360, 700, 880, 1400])
def test_nothing_is_cut_or_printed_over_at_any_width(at_samples, width):
    reader = at_samples()
    reader.page.set_viewport_size({"width": width, "height": 800})
    overflowing = """() => [document.documentElement, ...document.querySelectorAll("td, th, .tile, h1, summary")]
        .filter(each => each.scrollWidth > each.clientWidth + 1).map(each => each.innerText)"""
    compared = "shader=lit&.SHADOWS=SOFT&pin=lit&toggled=pixel+buffer+Material"
    for address in ("", "shader=lit&view=costs", "shader=lit&view=list", "shader=bindless", compared):
        assert reader.go(address).page.evaluate(overflowing) == []


def test_names_stay_text(project, at_project):
    name, value = "</script><img src=x onerror=alert(1)>&a=#", '"<b>&amp;</b>"'
    project.write("main.hlsl", "void PS() {}")
    project.manifest(**{name: {"source": "main.hlsl", "stages": {"pixel": "PS"}, "permutations": {"V": [0, value]}}})
    reader = at_project("").click("onerror")
    reader.page.select_option("select[name=V]", value)
    assert (reader.reload().text("h1"), reader.choices()) == (name, {"V": value})
    for view in ("Pin", "All permutations", "Axis costs"):
        assert reader.click(view).count("img, b") == 0


def test_a_hundred_thousand_permutations_make_no_more_elements(reader, project):
    stage = project.stages("void PS() {}")["pixel"]
    blobs = {name: stage._stack.read(at) for at, name in enumerate(stage._digests)}
    axes = tuple(Axis(name, tuple("0123456789")) for name in "ABCDE")
    rows = dict.fromkeys((tuple(map(int, f"{at:05}")) for at in range(100_000)), (Product(*blobs),))
    data = write_bundle([ShaderTable("big", ("pixel",), axes, rows)], blobs.get, "fast")
    reader.open(cooker.report(cooker.Bundle("big.bundle", data=data)), "shader=big&view=list&page=2000")
    assert "99,951 to 100,000 of 100,000" in reader.text("#list")
    assert reader.count("body *") < 600
    assert reader.click("A=9 B=9 C=9 D=9 E=9").choices() == dict.fromkeys("ABCDE", "9")
