import os
import signal
import sys
from contextlib import closing

import pytest

import cooker
from cooker.cooking.workers.workers import Workers
from support.builds import Builds
from support.gpu import Gpu
from support.project import REPOSITORY, Project
from support.radv import FAMILY, need_radv
from support.tools import need_plugin

collect_ignore = [] if sys.platform == "win32" else ["windows"]  # .ci/windows runs these


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail a test that lacks a tool or a driver")


def pytest_configure():
    """A shell's background job ignores Ctrl-C, and so would each process that a test starts."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome, report.longrepr = "failed", report.longrepr[2]
    return report


@pytest.fixture(scope="session")
def workers():
    """Shared, which saves each test the start of its workers."""
    with closing(Workers()) as shared:
        yield shared


@pytest.fixture
def project(tmp_path, workers):
    return Project(tmp_path / "project", workers)


@pytest.fixture(params=["glslang", "dxc", "slang"])
def any_compiler(request, project):
    """The test runs once with each compiler."""
    need_plugin(request.param)
    project.settings["compiler"] = request.param
    return request.param


@pytest.fixture(scope="session")
def samples(tmp_path_factory, workers):
    """The sample library as a release pack. Read it only."""
    project = Project(tmp_path_factory.mktemp("samples"), workers)
    config = cooker.load_config(REPOSITORY / "configs/release.yaml")
    result = project.run(project.redirect(config))
    assert result.ok, result.diagnostics
    return result.bundles[0]


@pytest.fixture(scope="session")
def builds(tmp_path_factory):
    return Builds(tmp_path_factory)


@pytest.fixture(scope="session")
def runtime(request, builds):
    """The folder of the runtime's programs. A test marked `on_every_cpu` gets those for Arm too."""
    return builds.folder(getattr(request, "param", "native"))


@pytest.fixture(scope="session")
def gpu(builds, tmp_path_factory):
    return Gpu(builds.folder("native"), tmp_path_factory.mktemp("gpu"), {})


@pytest.fixture(scope="session")
def modern_gpu(builds, tmp_path_factory):
    """With mesh shaders, ray tracing and descriptor indexing."""
    prefix = os.environ.get("COOKER_TEST_VULKAN") or pytest.skip("COOKER_TEST_VULKAN names no recent lavapipe")
    environment = {
        "VK_ICD_FILENAMES": f"{prefix}/share/vulkan/icd.d/lvp_icd.x86_64.json",
        "VK_LAYER_PATH": f"{prefix}/share/vulkan/explicit_layer.d",
        "LD_LIBRARY_PATH": f"{prefix}/lib",
    }
    return Gpu(builds.folder("native"), tmp_path_factory.mktemp("modern"), environment)


@pytest.fixture(scope="session")
def radv():
    need_radv()
    with cooker.Gpu(FAMILY) as opened:
        yield opened
