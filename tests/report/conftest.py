import pytest

import cooker
from support.browser import BROWSERS, Reader, open_browser


@pytest.fixture(scope="session", params=BROWSERS)
def browser(request):
    with open_browser(request.param) as opened:
        yield opened


@pytest.fixture
def reader(browser, tmp_path):
    """Any script error or request fails the test."""
    reader = Reader(browser, tmp_path / "report.html")
    yield reader
    assert not reader.take_faults()


@pytest.fixture(scope="session")
def report_of_samples(samples):
    with cooker.Library(samples) as shaders:
        return cooker.report(shaders)


@pytest.fixture
def at_samples(reader, report_of_samples):
    return lambda address="": reader.open(report_of_samples, address)


@pytest.fixture
def at_project(reader, project):
    """Cooks it first."""

    def open_report(address="shader=main", **options):
        project.cook()
        with cooker.Library(project.out) as shaders:
            return reader.open(cooker.report(shaders, **options), address)

    return open_report
