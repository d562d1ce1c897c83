"""Compiled code: numba's decorators as we use them, their cache, bit sets and threads."""

from solitaire_env.kernels import bits
from solitaire_env.kernels.jit import Array, Record, brief_kernel, compiled, kernel

__all__ = ["Array", "Record", "bits", "brief_kernel", "compiled", "kernel"]
