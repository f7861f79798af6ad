import sys

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "default", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck
)
settings.register_profile("long", settings.get_profile("default"), max_examples=1500)
settings.load_profile("default")


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="count a skipped test as a failure")
    parser.addoption("--no-gil", action="store_true", help="fail a test if the GIL is enabled")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome = "failed"
    if item.config.getoption("--no-gil") and sys._is_gil_enabled():
        report.outcome, report.longrepr = "failed", "the GIL is enabled"
    return report


@pytest.fixture(scope="session")
def gt():
    """Import graph-tool. Tests request it here, never at import, so that --no-skips applies."""
    return pytest.importorskip("graph_tool.all")


@pytest.fixture(scope="session")
def dask_client():
    """Start a cluster of two worker processes on loopback."""
    distributed = pytest.importorskip("distributed")
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            processes=True,
            host="127.0.0.1",
            scheduler_port=0,
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client
