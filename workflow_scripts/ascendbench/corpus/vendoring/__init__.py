"""Cuts a kernel, its launcher and all that they need out of an engine's archive, as one file.

The archive is only ever read as data. `archives` opens it, `modules` and `scopes` index one source file,
`closure` finds what is needed, `naming` fits that into one namespace, and `rendering` writes it out.
"""

from ascendbench.corpus.vendoring.kernels import list_kernels
from ascendbench.corpus.vendoring.slicer import Slice, vendor

__all__ = ["Slice", "list_kernels", "vendor"]
