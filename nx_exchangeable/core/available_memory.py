"""The memory that this process can still allocate: the minimum over all limits that apply."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil


class _CgroupFiles(NamedTuple):
    """The memory accounting files of one version of Linux cgroups."""

    mount: str
    limit: str
    usage: str
    #: The memory.stat keys of the page cache, which is reclaimed under memory pressure.
    cache_keys: tuple[str, str]


# Keyed by the controller in /proc/self/cgroup. Version 2 has one hierarchy, with an empty name.
_CGROUP_FILES = {
    "": _CgroupFiles(
        "sys/fs/cgroup", "memory.max", "memory.current", ("active_file", "inactive_file")
    ),
    "memory": _CgroupFiles(
        "sys/fs/cgroup/memory",
        "memory.limit_in_bytes",
        "memory.usage_in_bytes",
        ("total_active_file", "total_inactive_file"),
    ),
}

# RLIM_INFINITY as ``rlimit`` returns it: signed up to Python 3.14, and unsigned from 3.15.
# psutil.RLIM_INFINITY is -1 on both.
_UNLIMITED_RLIMITS = -1, 2**64 - 1


def get_available_memory(root: Path = Path("/")) -> int:
    """Return the bytes available under the machine's memory, ``ulimit`` and cgroup limits."""
    byte_counts = [psutil.virtual_memory().available]
    if psutil.LINUX:
        byte_counts += *_iterate_rlimit_headroom(), *_iterate_cgroup_headroom(root)
    return max(int(min(byte_counts)), 0)


def _iterate_rlimit_headroom() -> Iterator[int]:
    process = psutil.Process()
    memory_info = process.memory_info()
    for resource, usage in (
        (psutil.RLIMIT_AS, memory_info.vms),
        (psutil.RLIMIT_DATA, memory_info.data),
    ):
        soft_limit, _ = process.rlimit(resource)
        if soft_limit not in _UNLIMITED_RLIMITS:
            yield soft_limit - usage


def _iterate_cgroup_headroom(root: Path) -> Iterator[int]:
    """Yield the bytes available in this process's cgroup and in each of its ancestors."""
    memberships = root / "proc/self/cgroup"
    for line in memberships.read_text().splitlines() if memberships.exists() else []:
        _, controllers, path = line.split(":", 2)
        process_cgroup = Path(path.lstrip("/"))
        for controller in _CGROUP_FILES.keys() & controllers.split(","):
            files = _CGROUP_FILES[controller]
            for cgroup in process_cgroup, *process_cgroup.parents:
                # A container mounts only some directories, and an unlimited cgroup has "max".
                with suppress(OSError, ValueError):
                    yield _read_cgroup_headroom(root / files.mount / cgroup, files)


def _read_cgroup_headroom(directory: Path, files: _CgroupFiles) -> int:
    limit, usage = (int((directory / name).read_text()) for name in (files.limit, files.usage))
    statistics = dict(line.split() for line in (directory / "memory.stat").read_text().splitlines())
    return limit - usage + sum(int(statistics.get(name, 0)) for name in files.cache_keys)
