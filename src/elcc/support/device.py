"""Starting JAX on the chosen device. Call `start` before anything else uses JAX."""

import contextlib
import functools
import os
from pathlib import Path
from typing import Any

from elcc.support.errors import ElccError, require, unknown


def start(device: str) -> str:
    """Set JAX up for `cpu`, `gpu` or `auto`, and return the name of the device in use."""
    if device not in ("auto", "cpu", "gpu"):
        raise unknown("device", device, ("auto", "cpu", "gpu"))
    require("jax", "train")
    # One thread: sums are then added in one order, whatever the number of cores.
    os.environ["PJRT_NPROC"] = "1"
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    if "xla_gpu_deterministic_ops" not in os.environ.get("XLA_FLAGS", ""):
        flags = "--xla_gpu_deterministic_ops=true --xla_gpu_autotune_level=0"
        os.environ["XLA_FLAGS"] = f"{flags} {os.environ.get('XLA_FLAGS', '')}"
    import jax

    _drop_damaged_programs()
    if device == "cpu":
        jax.config.update("jax_platforms", "cpu")
    if "JAX_COMPILATION_CACHE_DIR" not in os.environ:
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "elcc" / "jax"
        jax.config.update("jax_compilation_cache_dir", str(cache))
    jax.config.update("jax_persistent_cache_min_compile_time_secs", 0.0)
    found = jax.devices()[0]
    if device == "gpu" and found.platform != "gpu":
        raise ElccError(
            "device is 'gpu', but JAX finds no GPU. Set device: auto in params.yaml, or check "
            "nvidia-smi and install the CUDA build of JAX (make setup does where it finds one)."
        )
    return "cpu" if found.platform == "cpu" else str(found.device_kind)


@functools.cache
def _drop_damaged_programs() -> None:
    """JAX warns of an entry that it cannot read, but never replaces it; no public hook does."""
    import jax
    from jax._src import compilation_cache

    read = compilation_cache.get_executable_and_time

    def read_or_drop(key: str, *arguments: Any, **options: Any) -> Any:
        try:
            return read(key, *arguments, **options)
        except Exception:
            with contextlib.suppress(OSError):
                Path(jax.config.values["jax_compilation_cache_dir"], f"{key}-cache").unlink()
            return None, None

    compilation_cache.get_executable_and_time = read_or_drop  # type: ignore[assignment]
