"""Importing this is what puts Ascend's autotuner in the place of Triton's."""

import triton
from triton.backends.ascend.runtime.autotuner import autotune

triton.autotune = autotune
