"""What this machine has."""

import contextlib
import functools
import os
import platform
import re
import subprocess
import sys
from pathlib import Path


def cores() -> int:
    """That this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def memory() -> int:
    """The bytes that this process may use, within its container, its job and `ulimit -v`."""
    import resource

    limits = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    limits.append(resource.getrlimit(resource.RLIMIT_AS)[0])
    with contextlib.suppress(OSError):
        group = Path(Path("/proc/self/cgroup").read_text().rpartition("::/")[2].strip())
        for file in (Path("/sys/fs/cgroup", p, "memory.max") for p in (group, *group.parents)):
            if file.is_file() and (text := file.read_text().strip()).isdecimal():
                limits.append(int(text))
    return min(limit for limit in limits if limit > 0)


@functools.cache
def processor() -> str:
    """The CPU, exactly enough to tell kinds apart: a virtual machine's name for it is vague."""
    if sys.platform == "darwin":
        return subprocess.check_output(
            ["sysctl", "-n", "machdep.cpu.brand_string"], text=True
        ).strip()
    if sys.platform != "linux":
        return platform.processor()
    facts = dict(re.findall(r"^(.+?)\s*: (.+)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE))
    numbers = ("cpu family", "model", "CPU implementer", "CPU part")
    details = [f"{key.split()[-1]} {facts[key]}" for key in numbers if key in facts]
    return ", ".join([facts.get("model name", platform.machine()), *details])
