"""What this machine has."""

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
