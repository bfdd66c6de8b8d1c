"""The cost model's constants for one chip. config/cost.yaml has the figures and their sources."""

from __future__ import annotations

from functools import cache
from typing import Literal

from pydantic import ConfigDict, NonNegativeFloat, PositiveFloat, PositiveInt

from ascendbench.chips import Chip, chip
from ascendbench.common.models import Model, load_yaml, validate
from ascendbench.paths import CONFIG


class Constants(Model):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    vector_launch_us: NonNegativeFloat
    cube_launch_us: NonNegativeFloat
    program_us: NonNegativeFloat
    core_gb_per_s: PositiveFloat
    latency_cycles: NonNegativeFloat
    load_start_cycles: NonNegativeFloat
    store_start_cycles: NonNegativeFloat
    run_cycles: NonNegativeFloat
    vector_start_cycles: NonNegativeFloat
    vector_bytes: PositiveInt
    sqrt_cycles: PositiveFloat
    div_cycles: PositiveFloat
    exp_cycles: PositiveFloat
    function_cycles: PositiveFloat
    scalar_cycles: NonNegativeFloat
    element_cycles: NonNegativeFloat
    hbm_tb_per_s: PositiveFloat
    l2_tb_per_s: PositiveFloat


class _ConstantsFile(Model):
    schema_version: Literal[1]
    defaults: dict[str, float]
    chips: dict[str, dict[str, float]]


@cache
def load_constants(soc: Chip) -> Constants:
    path = CONFIG / "cost.yaml"
    file = load_yaml(_ConstantsFile, path)
    rates = {"hbm_tb_per_s": soc.hbm_bytes_per_s, "l2_tb_per_s": soc.l2_bytes_per_s}
    published = {name: rate / 1e12 for name, rate in rates.items() if rate}
    own = next((figures for name, figures in file.chips.items() if chip(name) == soc), {})
    return validate(Constants, file.defaults | published | own, f"{path}: {soc.name}")
