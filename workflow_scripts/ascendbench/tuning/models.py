"""The cost model that the settings for tuning ask for."""

from __future__ import annotations

from dataclasses import replace

from ascendbench.chips import chip
from ascendbench.cost.model import CostModel
from ascendbench.settings import Settings
from ascendbench.tuning.l0.constants import load_constants

# The constants of the L0 tile model that the cost model has too.
_SHARED = {
    "load_a_bytes_per_cycle": "l0a_bytes_per_cycle",
    "load_b_bytes_per_cycle": "l0b_bytes_per_cycle",
    "mad_issue_cycles": "mad_start_cycles",
    "mad_fp32_passes": "fp32_passes",
}


def model_for(settings: Settings) -> CostModel:
    soc = chip(settings.soc)
    model = CostModel.of(soc, settings.tuning.constants)
    if settings.tuning.l0_constants is None:
        return model
    fitted = load_constants(soc.arch, settings.tuning.l0_constants)
    figures = {ours: getattr(fitted, theirs) for theirs, ours in _SHARED.items()}
    figures["drain_gb_per_s"] = fitted.drain_bytes_per_cycle * soc.clock_mhz / 1e3
    return replace(model, constants=model.constants.model_copy(update=figures))
