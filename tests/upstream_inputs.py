"""Inputs for comparing our networks with upstream's, and the form in which results are kept.

tests/parity/*.npz hold what upstream's own PyTorch code gave for these inputs. Weights are made
here from their upstream names, so they need not be stored.
"""

import zlib

import numpy as np


def draws(name, *shape):
    """NumPy promises that RandomState's streams never change."""
    return np.random.RandomState(zlib.crc32(name.encode())).standard_normal(shape).astype("f4")


def integers(name, count, *shape):
    return np.random.RandomState(zlib.crc32(name.encode())).randint(count, size=shape)


def weight(name, *shape):
    scale = np.prod(shape[1:]) ** -0.5 if len(shape) > 1 else 0.3
    return (scale * draws(name, *shape)).astype("f4")


def sketch(name, gradient):
    """Eight random projections of a gradient, which differ if any entry does."""
    return draws(f"sketch of {name}", 8, gradient.size) @ np.ravel(gradient).astype(float)
