"""A report in a real browser."""

import shutil
from contextlib import contextmanager

import pytest

_QUIET = ["--disable-background-networking", "--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND"]


@contextmanager
def chromium():
    program = shutil.which("chromium") or shutil.which("google-chrome") or pytest.skip("Chromium is not installed")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=program, args=_QUIET)
        yield browser
        browser.close()


class Reader:
    """Someone at an offline page. Each deed returns once the page has drawn what its address says."""

    def __init__(self, browser, file):
        self.page, self.faults, self._file = browser.new_page(offline=True), [], file
        self.page.on("pageerror", lambda error: self.faults.append(error))
        self.page.on("request", lambda each: each.url.startswith(("file:", "blob:")) or self.faults.append(each))

    def open(self, html, address=""):
        self._file.write_text(html, encoding="utf-8")
        self.page.goto("about:blank")
        return self.go(address)

    def go(self, address):
        self.page.goto(f"{self._file.as_uri()}#{address}")
        return self.wait()

    def wait(self):
        self.page.wait_for_function("() => document.body.dataset.ready === location.hash")
        return self

    def click(self, text, within="main"):
        self.page.locator(within).locator("a, summary").filter(has_text=text).first.click()
        return self.wait()

    def choose(self, **values):
        for axis, value in values.items():
            self.page.select_option(f"select[name={axis}]", str(value))
            self.wait()
        return self

    def type(self, field, text):
        self.page.fill(field, text)
        return self.wait()

    def back(self):
        self.page.go_back()
        return self.wait()

    def reload(self):
        self.page.reload()
        return self.wait()

    def text(self, selector="main"):
        return " ".join(self.page.inner_text(selector).split())

    def count(self, selector):
        return self.page.locator(selector).count()

    def rows(self, within):
        """The texts of each row's cells."""
        cells = "rows => rows.map(row => [...row.cells].map(cell => cell.innerText.replace(/\\s+/g, ' ').trim()))"
        return self.page.locator(f"{within} tbody tr").evaluate_all(cells)

    def column(self, within, at=0):
        return [row[at] for row in self.rows(within)]

    def choices(self):
        return dict(self.page.locator("#picker select").evaluate_all("all => all.map(one => [one.name, one.value])"))
