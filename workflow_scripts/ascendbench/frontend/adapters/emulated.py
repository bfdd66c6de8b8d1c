"""The later releases, as far as the pinned toolchain and stock Triton can stand in for them."""

from __future__ import annotations

from ascendbench.frontend.adapters.base import default_as_on_the_chip
from ascendbench.frontend.adapters.triton_32 import Ascend320
from ascendbench.frontend.adapters.triton_36 import Ascend36


class EmulatedOn32(Ascend320):
    """3.2.1 and 3.2.2: the pinned front end, with their names and options."""

    def prepare(self) -> None:
        from ascendbench.frontend.emulation import release_32

        release_32.install(self.release)
        default_as_on_the_chip(self.release)


class EmulatedOn36(Ascend36):
    """Stock Triton's Python on the pinned native library. See `emulation/native.py`."""

    # It is the pinned release's, and leaves out the constexprs.
    libentry_relaunches = False

    def prepare(self) -> None:
        from ascendbench.frontend.emulation import release_36

        release_36.install(self.release)
        default_as_on_the_chip(self.release)

    def _passes_mend(self, error: Exception) -> bool:
        """The pinned builder gives a slice dynamic sizes, which the first pass folds. Each pass verifies."""
        return "or a rank-reduced version" in str(error)
