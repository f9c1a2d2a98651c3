"""The HTML report, in a real browser."""

import shutil

import pytest

import cooker
from cooker.bundle.writer import Product, ShaderTable, write_bundle
from cooker.model.axes import Axis

playwright = pytest.importorskip("playwright.sync_api")


@pytest.fixture
def show(tmp_path):
    """Opens a bundle's report, offline. Any script error or request fails the test."""
    chromium = shutil.which("chromium") or shutil.which("google-chrome") or pytest.skip("Chromium is not installed")
    with playwright.sync_playwright() as driver:
        quiet = [
            "--disable-background-networking",
            "--disable-component-update",
            "--host-resolver-rules=MAP * ~NOTFOUND",
        ]
        browser = driver.chromium.launch(executable_path=chromium, args=quiet)
        page, faults, file = browser.new_page(offline=True), [], tmp_path / "report.html"
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda request: request.url.startswith(("file:", "blob:")) or faults.append(request))

        def open_report(bundle):
            file.write_text(cooker.report(cooker.Library(bundle)), encoding="utf-8")
            page.goto(file.as_uri())
            page.wait_for_selector("body[data-ready]")
            return page

        yield open_report
        browser.close()
    assert faults == []


def test_the_picker_the_layouts_and_the_disassembly(show, samples):
    page = show(samples)
    assert page.locator("#map button").count() == 8
    assert page.locator("#costs tr").nth(1).inner_text().startswith("SHADOWS")
    assert "ShadowMap" not in page.inner_text("#stages")
    page.select_option("select[name=SHADOWS]", "SOFT")
    assert "ShadowMap" in page.inner_text("#stages")
    assert page.locator('[title="padding: 8 bytes at 40"]').count() == 1  # after Material.AlphaCutoff
    page.locator(".disassembly summary").last.click()
    playwright.expect(page.locator("pre").last).to_contain_text("OpImageSampleDrefExplicitLod")

    page.select_option("select[name=QUALITY]", "LOW")
    assert "does not exist" in page.inner_text("#notice")
    page.locator("#map button", has_text="terrain").click()
    assert page.locator("#stages article").count() == 4


def test_names_stay_text(show, project):
    name, value = "</script><img src=x onerror=alert(1)>", '"<b>&amp;</b>"'
    project.write("main.hlsl", "void PS() {}")
    project.manifest(**{name: {"source": "main.hlsl", "stages": {"pixel": "PS"}, "permutations": {"V": [value]}}})
    project.cook()
    page = show(project.bundle)
    assert (page.inner_text("#shader"), page.inner_text("select[name=V]")) == (name, value)
    assert page.locator("img, b").count() == 0


def test_ten_thousand_permutations_make_no_more_elements(show, project):
    stage = project.stages("void PS() {}")["pixel"]
    blobs = {name: stage._container.read(stage._container.blob(at)) for at, name in enumerate(stage._digests)}
    axes = tuple(Axis(name, tuple("0123456789")) for name in "ABCD")
    rows = {tuple(map(int, f"{at:04}")): (Product(*blobs),) for at in range(10_000)}
    (project.root / "big.bundle").write_bytes(
        write_bundle([ShaderTable("big", ("pixel",), axes, rows)], blobs.get, "fast")
    )
    page = show(project.root / "big.bundle")
    assert "10,000 permutations" in page.inner_text("#facts")
    assert page.locator("body *").count() < 200
