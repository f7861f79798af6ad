import subprocess
import sys

import psutil
import pytest

from nx_exchangeable.core.available_memory import _iterate_rlimit_headroom, get_available_memory

pytestmark = pytest.mark.skipif(not psutil.LINUX, reason="only Linux enforces these limits")

CGROUP_V2_FILES = {
    "proc/self/cgroup": "0::/job/step\n",
    "sys/fs/cgroup/job/step/memory.max": "max\n",
    "sys/fs/cgroup/job/memory.max": "9000\n",
    "sys/fs/cgroup/job/memory.current": "5000\n",
    "sys/fs/cgroup/job/memory.stat": "anon 4700\nactive_file 100\ninactive_file 200\n",
}
# As in a container, whose cgroup is mounted at the root of the hierarchy.
CGROUP_V1_FILES = {
    "proc/self/cgroup": "5:cpu,cpuacct:/docker/a\n4:memory:/docker/a\n0::/\n",
    "sys/fs/cgroup/memory/memory.limit_in_bytes": "9000\n",
    "sys/fs/cgroup/memory/memory.usage_in_bytes": "5000\n",
    "sys/fs/cgroup/memory/memory.stat": "total_active_file 100\ntotal_inactive_file 200\n",
}


@pytest.mark.parametrize("files", [CGROUP_V1_FILES, CGROUP_V2_FILES])
def test_available_memory_respects_cgroup_limit_excluding_page_cache(files, tmp_path):
    assert get_available_memory(tmp_path) > 10**6
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert get_available_memory(tmp_path) == 4300


@pytest.mark.parametrize("infinity", [-1, 2**64 - 1], ids=["python3.14", "python3.15"])
def test_available_memory_ignores_infinite_rlimit(infinity, monkeypatch):
    monkeypatch.setattr(psutil.Process, "rlimit", lambda self, resource: (infinity, infinity))
    assert not list(_iterate_rlimit_headroom())
    assert get_available_memory() > 10**6


@pytest.mark.parametrize(("limit", "usage"), [("RLIMIT_AS", "vms"), ("RLIMIT_DATA", "data")])
def test_generator_rejects_graph_exceeding_ulimit(limit, usage):
    program = f"""
import psutil, nx_exchangeable as nxe
nxe.exchangeable_graph(10, {{4: 1}})
process = psutil.Process()
process.rlimit(psutil.{limit}, [process.memory_info().{usage} + 2**30] * 2)
nxe.exchangeable_graph(3_000_000, {{4: 1}})
"""
    stderr = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr
    assert "ParameterError" in stderr
    assert "1.0 GiB is available" in stderr
