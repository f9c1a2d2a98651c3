"""Getting around the report: its address, the search, tables and the keyboard."""

import pytest

import cooker
from cooker.bundle.contents import Product, ShaderTable
from cooker.bundle.writer import write_bundle
from cooker.model.axes import Axis
from support.browser import ARROW_DOWN
from support.tools import until

PIXEL = "[data-stage=pixel]"
IS_IN_SIGHT = """all("header")[0].offsetHeight <= arguments[0].getBoundingClientRect().top
    && arguments[0].getBoundingClientRect().bottom <= innerHeight"""


def numbers(texts):
    return [int(each.replace(",", "")) for each in texts]


def test_a_link_a_reload_and_back_keep_the_view(at_samples):
    reader = at_samples().click("lit").choose(SHADOWS="SOFT").click("Material", PIXEL)
    seen, link = reader.text(), reader.driver.current_url.partition("#")[2]
    assert "ShadowMap" in seen and "AlphaCutoff" in seen
    assert reader.reload().text() == seen
    assert reader.choose(FOG=1).text() != seen
    assert reader.back().text() == seen
    assert reader.back().choices()["SHADOWS"] == "NONE"
    assert "Shaders" in reader.back().text("#shaders")
    assert at_samples(link).text() == seen


def test_an_axis_change_keeps_what_is_open_and_where_it_is_scrolled(at_samples):
    reader = at_samples("shader=lit").click("SPIR-V", PIXEL)
    reader.run("all('pre')[0].scrollTo(0, 500), all('select[name=SHADOWS]')[0].focus()")
    assert "OpImageSampleDref" in reader.press(ARROW_DOWN).lines(f"{PIXEL} pre")[0]
    assert reader.run("all('pre')[0].scrollTop") == 500
    assert reader.run("document.activeElement.name") == "SHADOWS"


def test_an_excluded_choice_says_which_other_axis_moved(at_samples):
    reader = at_samples("shader=lit&.SHADOWS=SOFT")
    assert "LOW (not with these)" in reader.lines("select[name=QUALITY] option")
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
    ("words", "rows"),
    [
        ("TERR", ["terrain"]),
        ("vignette", ["tonemap axis VIGNETTE"]),
        ("geometry skinned", ["wireframe stage geometry axis SKINNED"]),
        ("reinhard", ["tonemap value CURVE=REINHARD"]),
        ("nothing-like-it", []),
    ],
)
def test_the_search_says_why_each_shader_matches(at_samples, words, rows):
    assert at_samples("shader=lit").type("#search", words).column("#shaders") == rows


def test_a_match_opens_a_permutation_that_has_it(at_samples):
    reader = at_samples().type("#search", "lit ShadowMap fog=1").click("lit", "#shaders tbody")
    assert "ShadowMap" in reader.text("#stages") and reader.choices()["FOG"] == "1"


def test_back_returns_to_the_same_row(at_samples):
    reader = at_samples("shader=lit&view=list")
    reader.run("scrollTo(0, 700)")
    reader.element("#list tbody tr:nth-child(30) a").click()
    assert (reader.wait().run("scrollY"), reader.focus()) == (0, "MAIN")
    assert reader.back().run("scrollY") == 700


@pytest.mark.parametrize(
    ("text", "rows"),
    [("FOG = 1", 120), ("fog=true", 120), ("SHADOWS=HARD | SOFT", 144), ("SHADOWS=HARD|SOTF", None), ("A", None)],
)
def test_a_filter_as_people_type_it(at_samples, text, rows):
    reader = at_samples("shader=lit&view=list").type("#filter", text)
    assert (reader.text(".filter"), reader.count(".warning")) == (f"{rows or 240} of 240 permutations", not rows)


def test_any_shader_is_a_few_keys_away(at_samples):
    assert at_samples().press("/terr\n").count("#stages [data-stage]") == 4
    assert at_samples().press("/\t").run("document.activeElement.id") == "shader"


def test_the_list_is_filtered_and_sorted(at_samples, samples):
    reader = at_samples("shader=lit").click("All permutations").type("#filter", "shadows=soft fog")
    wanted = list(cooker.Bundle(samples)["lit"].permutations({"SHADOWS": "SOFT", "FOG": 1}))
    assert len(reader.rows("#list")) == len(wanted)
    reader.element("[data-key='sort pixel code size']").click()
    assert numbers(reader.wait().column("#list", 4)) == sorted(each.stage("pixel").size for each in wanted)[::-1]
    assert reader.click("SHADOWS=SOFT", "#list tbody").choices()["FOG"] == "1"


@pytest.mark.parametrize("width", [360, 700, 880, 1400])
def test_nothing_is_cut_or_printed_over_at_any_width(at_samples, width):
    reader = at_samples().resize(width)
    overflowing = """all("html, td, th, .tile, h1, summary")
        .filter(each => each.scrollWidth > each.clientWidth + 1).map(each => each.innerText)"""
    compared = "shader=lit&.SHADOWS=SOFT&pin=lit&toggled=pixel+buffer+Material"
    for address in ("", "shader=lit&view=costs", "shader=lit&view=list", "shader=bindless", compared):
        assert reader.follow(address).run(overflowing) == []


def test_names_stay_text(project, at_project):
    name, value = "</script><img src=x onerror=alert(1)>&a=#", '"<b>&amp;</b>"'
    project.write("main.hlsl", "void PS() {}")
    project.manifest(**{name: {"source": "main.hlsl", "stages": {"pixel": "PS"}, "permutations": {"V": [0, value]}}})
    reader = at_project("").click("onerror")
    reader.choose(V=value)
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


def test_enter_opens_the_exact_name_and_not_a_larger_shader_that_contains_it(project, at_project):
    project.write("font.hlsl", "float4 Small() : SV_Target { return 1; }")
    project.write("large.hlsl", "float4 Large(float4 x : X) : SV_Target { return sin(cos(x)) * x.x + exp(x); }")
    small = {"source": "font.hlsl", "stages": {"pixel": "Small"}}
    large = {"source": "large.hlsl", "stages": {"pixel": "Large"}}
    project.manifest(**{"GUI.PS_Font": small, "GUI.PS_FontMSDF": large, "post/bloom": small, "prepost": large})
    reader = at_project("sort=-bytes")
    for words in ("GUI.PS_Font", "gui.ps_font", "ps_font"):
        assert reader.press(f"/{words}\n").text("h1") == "GUI.PS_Font"
    assert reader.press("/post").column("#shaders") == ["post/bloom", "prepost"]
    assert reader.press("/bl").run("all('#search')[0].value") == "post/bl"


def test_a_second_slash_starts_the_search_anew(at_samples):
    reader = at_samples().press("//terr/wire")
    assert (reader.run("all('#search')[0].value"), reader.column("#shaders")) == ("wire", ["wireframe"])


def test_a_member_that_was_searched_for_is_open_marked_and_in_sight(at_samples):
    reader = at_samples("toggled=pixel+buffer+Frame").press("/lit AlphaCutoff\n")
    assert reader.texts("mark") == ["AlphaCutoff"] and reader.count("mark .faint") == 0
    assert reader.run(IS_IN_SIGHT, reader.element("mark"))
    assert "FogDensity" in reader.press("/lit FogDensity\n").texts(f"{PIXEL} mark")  # its buffer was open already
    assert reader.press("/lit ShadowMap\n").texts("mark") == ["ShadowMap"]


def test_each_button_for_comparing_keeps_the_focus_and_bears_a_double_click(at_samples):
    reader = at_samples("shader=lit").double_click("Pin")
    assert "Pinned." in reader.text("#pin") and reader.focus() == "Pin"
    assert reader.press("\t").focus() == "Stop comparing"
    assert "Pinned." not in reader.press("\n").text("#pin") and reader.focus() == "Stop comparing"


def test_the_second_click_of_a_double_click_presses_nothing_in_the_new_view(at_samples):
    reader = at_samples().click("lit")
    reader.run(
        "arguments[0].dispatchEvent(new MouseEvent('click', {detail: 2, cancelable: true}))", reader.control("Pin")
    )
    assert "Pinned." not in reader.wait().text("#pin")


def test_next_keeps_the_focus_in_sight_up_to_the_last_page(at_samples):
    reader = at_samples("shader=lit&view=list&page=3").click("Next", ".table + .pager")
    assert reader.focus() == "Next" and reader.run(IS_IN_SIGHT, reader.element(":focus"))
    assert "201 to 240 of 240" in reader.press("\n").text(".pager") and reader.focus() == "Next"


def test_the_focus_does_not_hide_under_the_header(at_samples):
    reader = at_samples("shader=lit&view=list")
    reader.run("all('#list tbody a')[12].focus(), scrollBy(0, document.activeElement.getBoundingClientRect().top - 50)")
    assert reader.press("\t", shift=True).run(IS_IN_SIGHT, reader.element(":focus"))


def test_a_reload_keeps_the_page_and_the_code_where_they_were_scrolled(at_samples):
    reader = at_samples("shader=lit&toggled=pixel+code")
    reader.run("scrollTo(0, 300), all('pre')[0].scrollTo(0, 500)")
    assert reader.reload().run("[scrollY, all('pre')[0].scrollTop]") == [300, 500]


def test_a_narrow_window_says_that_columns_lie_off_to_the_side(at_samples):
    reader = at_samples("shader=lit&view=list")
    assert reader.count(".hidden-columns:not([hidden])") == 0
    hidden = reader.resize(480).run("all('#list th').filter((each) => each.getBoundingClientRect().right > 454).length")
    assert reader.text(".hidden-columns").startswith(f"{hidden} more column")
    reader.element(".hidden-columns :last-child").click()
    until(lambda: reader.text(".hidden-columns").startswith("←"))
