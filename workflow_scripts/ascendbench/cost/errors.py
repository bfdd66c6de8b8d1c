"""How the cost model gives up."""

from __future__ import annotations

from ascendbench.errors import HarnessFault


class Unpriceable(HarnessFault):
    """The model has no figure for a launch. That says nothing against the kernel."""
