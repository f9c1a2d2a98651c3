import pytest

import cooker
from support.browser import Reader, chromium


@pytest.fixture(scope="module")
def browser():
    with chromium() as opened:
        yield opened


@pytest.fixture
def reader(browser, tmp_path):
    """Any script error or request fails the test."""
    reader = Reader(browser, tmp_path / "report.html")
    yield reader
    reader.page.close()
    assert reader.faults == []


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
