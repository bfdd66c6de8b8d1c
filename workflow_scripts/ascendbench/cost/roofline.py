"""The least time in which a chip could do a case's work."""

from __future__ import annotations

from ascendbench.chips import Chip, Unit
from ascendbench.schemas.score import Roofline
from ascendbench.schemas.shapes import CaseWork

# The formulas count a multiply and an add as two operations. The fp16 rate is also the fp32 rate counted
# that way, and a reference time must not assume a slower type than a port might use.
_VECTOR_DTYPE = "float16"
# The shortest kernels that anyone has published a time for. These are no constants of the cost model, so that
# a calibration moves no score.
LAUNCH_US: dict[Unit, float] = {"cube": 1.3, "vector": 2.1}


class NoRoofline(Exception):
    """A figure that the reference time needs is not known. The message says which."""


def roofline(work: CaseWork, chip: Chip) -> Roofline:
    if chip.hbm_bytes_per_s is None:
        raise NoRoofline(f"{chip.name} has no published memory bandwidth")
    demands: list[tuple[Unit, int, str | None]] = [
        ("cube", work.cube_flops, work.cube_dtype),
        ("vector", work.vector_flops, _VECTOR_DTYPE),
    ]
    launch_us = LAUNCH_US["cube" if work.cube_flops else "vector"]
    memory = Roofline(bytes=work.bytes, bytes_per_s=chip.hbm_bytes_per_s, launch_us=launch_us)
    roofs = [
        memory.model_copy(update={"unit": unit, "flops": flops, "flops_per_s": _peak(chip, unit, dtype)})
        for unit, flops, dtype in demands
        if flops
    ]
    return max(roofs, key=lambda roof: roof.compute_us, default=memory)


def _peak(chip: Chip, unit: Unit, dtype: str | None) -> float:
    if (peak := chip.peak_ops_per_s(unit, dtype or "")) is None:
        raise NoRoofline(f"{chip.name} has no published {unit} peak for {dtype}")
    return peak
