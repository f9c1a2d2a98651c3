"""A report in a real browser, which Selenium drives through that browser's own WebDriver program."""

import shutil
from contextlib import contextmanager

import pytest

from support.tools import PATIENCE, need, until

BROWSERS = ("chromium", "firefox")
_TAB, _ENTER, _SHIFT, ARROW_DOWN = "\ue004", "\ue006", "\ue008", "\ue015"  # as WebDriver encodes these keys

# This runs before the page's own script. It notes each script error, and each attempt to load anything.
_WITNESS = """<script>
const note = (fault) => (sessionStorage.faults = `${sessionStorage.faults ?? ""}${fault}\\n`);
addEventListener("error", (event) => note(event.error?.stack ?? event.message), true);
addEventListener("unhandledrejection", (event) => note(`${event.reason} ${event.reason?.stack}`));
addEventListener("securitypolicyviolation", (event) => note(`tried to load ${event.blockedURI}`));
new PerformanceObserver((list) => list.getEntries().forEach((each) => note(each.name))).observe({ type: "resource" });
</script>"""


@contextmanager
def open_browser(name):
    """Neither browser can look up a host. Selenium downloads nothing, since it is given the paths of both programs."""
    webdriver = pytest.importorskip("selenium.webdriver")
    if name == "chromium":
        options = webdriver.ChromeOptions()
        options.binary_location = need("chromium")
        for flag in ("--headless", "--no-sandbox", "--disable-dev-shm-usage", "--disable-component-update"):
            options.add_argument(flag)
        options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND")
        options.add_argument("--no-proxy-server")
        driver = webdriver.Chrome(options, webdriver.ChromeService(need("chromedriver")))
    else:
        options = webdriver.FirefoxOptions()
        options.binary_location = shutil.which("firefox-esr") or need("firefox")
        options.add_argument("--headless")
        options.set_preference("network.dns.disabled", True)
        options.set_preference("network.proxy.type", 0)
        driver = webdriver.Firefox(options, webdriver.FirefoxService(need("geckodriver")))
    with driver:
        driver.set_script_timeout(PATIENCE)
        driver.set_window_size(1280, 900)
        yield driver


class Reader:
    """Someone at an offline page. Each deed returns once the page has drawn what its address says."""

    def __init__(self, driver, file):
        self.driver, self._file = driver, file

    def open(self, html, address=""):
        self._file.write_text(html.replace("</head>", f"{_WITNESS}</head>", 1), encoding="utf-8")
        self.driver.get("about:blank")
        return self.go(address)

    def go(self, address):
        self.driver.get(f"{self._file.as_uri()}#{address}")
        return self.wait()

    def wait(self):
        def is_drawn():
            faults, ready = self.run("[sessionStorage.faults, document.body.dataset.ready === location.hash]")
            assert not faults, faults
            return ready

        until(is_drawn)
        return self

    def take_faults(self):
        return self.driver.execute_script("const { faults } = sessionStorage; sessionStorage.clear(); return faults")

    def run(self, expression, *arguments):
        """Returns the value of a JavaScript expression, in which `all(selector)` lists elements."""
        prelude = "const all = (selector) => [...document.querySelectorAll(selector)];"
        return self.driver.execute_script(f"{prelude} return {expression}", *arguments)

    def element(self, selector):
        return self.driver.find_element("css selector", selector)

    def control(self, text, within="main"):
        """Returns the first link or section title that contains the text, and scrolls it into the window."""
        selector = f":is({within}) :is(a, summary)"
        control = self.run("all(arguments[0]).find((each) => each.textContent.includes(arguments[1]))", selector, text)
        assert control, f"there is no '{text}' in {within}"
        self.run("arguments[0].scrollIntoView({ block: 'nearest' })", control)
        return control

    def click(self, text, within="main"):
        self.control(text, within).click()
        return self.wait()

    def double_click(self, text, within="main"):
        """The page has the time to redraw between the two clicks, as it has with a person."""
        self._actions().click(self.control(text, within)).pause(0.1).click().perform()
        return self.wait()

    def press(self, keys, shift=False):
        """A line feed is the Enter key, and a tab is the Tab key."""
        keys, actions = keys.replace("\n", _ENTER).replace("\t", _TAB), self._actions()
        if shift:
            actions.key_down(_SHIFT).send_keys(keys).key_up(_SHIFT)
        else:
            actions.send_keys(keys)
        actions.perform()
        return self.wait()

    def select(self, selector, value):
        options = "[...all(arguments[0])[0].options]"
        self.run(f"{options}.find((each) => each.value === arguments[1])", selector, str(value)).click()
        return self.wait()

    def choose(self, **values):
        for axis, value in values.items():
            self.select(f"select[name={axis}]", value)
        return self

    def type(self, field, text):
        """Replaces what the field holds."""
        self.run("all(arguments[0]).forEach((field) => { field.focus(); field.select(); })", field)
        return self.press(text)

    def back(self):
        self.driver.back()
        return self.wait()

    def reload(self):
        self.driver.refresh()
        return self.wait()

    def resize(self, width):
        """A window cannot be as narrow as a phone, so the page goes into a frame of that width."""
        address = self.run("location.href")
        frame = self._file.with_name("frame.html")
        frame.write_text(f'<iframe src="{address}" style="width: {width}px; height: 700px"></iframe>', encoding="utf-8")
        self.driver.get(frame.as_uri())
        self.driver.switch_to.frame(0)
        return self.wait()

    def follow(self, address):
        """Changes the address as a link does, without loading the page anew."""
        self.run("location.hash = arguments[0]", address)
        return self.wait()

    def focus(self):
        """Returns the text of the control that has the focus, or the tag's name for the page as a whole."""
        return self.run(
            "document.activeElement.matches('a') ? document.activeElement.text : document.activeElement.tagName"
        )

    def text(self, selector="main"):
        return self.texts(selector)[0]

    def texts(self, selector):
        return [_spaced(each) for each in self.run("all(arguments[0]).map((each) => each.innerText)", selector)]

    def lines(self, selector):
        """Returns texts whether or not they are shown, as lines of code are not while scrolled out of sight."""
        return self.run("all(arguments[0]).map((each) => each.textContent)", selector)

    def count(self, selector):
        return self.run("all(arguments[0]).length", selector)

    def rows(self, within):
        """Returns the texts of each row's cells."""
        rows = self.run(
            "all(arguments[0]).map((row) => [...row.cells].map((at) => at.innerText))", f"{within} tbody tr"
        )
        return [[_spaced(cell) for cell in row] for row in rows]

    def column(self, within, at=0):
        return [row[at] for row in self.rows(within)]

    def choices(self):
        return dict(self.run("all('#picker select').map((each) => [each.name, each.value])"))

    def _actions(self):
        return pytest.importorskip("selenium.webdriver").ActionChains(self.driver, duration=0)


def _spaced(text):
    return " ".join(text.split())
