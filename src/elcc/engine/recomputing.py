"""Cheaper gradients through the steps of a `jax.lax.scan`, with the same values.

By default JAX stores every intermediate array of every step for the backward pass. On a CPU,
writing and reading those costs more than working most of them out again.
"""

import functools

import jax

# Keeps a step's inputs alone: for steps whose products are too large for the processor's cache.
recomputed = functools.partial(jax.checkpoint, prevent_cse=False)
# Keeps its matrix products too.
products_kept = functools.partial(recomputed, policy=jax.checkpoint_policies.dots_saveable)
