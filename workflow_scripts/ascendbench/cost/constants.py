"""The cost model's constants for one chip.

The defaults here are what was published or assumed, before any fit. config/cost.yaml has their meanings and
sources, and the figures that are in use.
"""

from __future__ import annotations

from functools import cache
from pathlib import Path
from typing import Literal

from pydantic import ConfigDict, NonNegativeFloat, PositiveFloat, PositiveInt

from ascendbench.chips import Chip, chip
from ascendbench.common.models import Model, load_yaml, validate
from ascendbench.paths import CONFIG
from ascendbench.schemas.prediction import Accuracy, Family

_REPEAT_BYTES = 256
_FRACTAL_OPS = 8192


class Constants(Model):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    vector_launch_us: NonNegativeFloat = 2
    cube_launch_us: NonNegativeFloat = 1
    host_op_us: NonNegativeFloat = 2
    program_us: NonNegativeFloat = 0.037
    message_us: NonNegativeFloat = 0.0185
    program_cycles: NonNegativeFloat = 375
    scalar_cycles: NonNegativeFloat = 1
    call_cycles: NonNegativeFloat = 10
    element_cycles: NonNegativeFloat = 5
    miss_cycles: NonNegativeFloat = 130
    shared_read_cycles: NonNegativeFloat = 130
    flag_cycles: NonNegativeFloat = 10
    message_cycles: NonNegativeFloat = 300
    latency_cycles: NonNegativeFloat = 200
    load_start_cycles: NonNegativeFloat = 50
    store_start_cycles: NonNegativeFloat = 40
    run_cycles: NonNegativeFloat = 4
    misaligned_run_cycles: NonNegativeFloat = 45
    core_gb_per_s: PositiveFloat = 101
    l1_gb_per_s: PositiveFloat = 141
    drain_gb_per_s: PositiveFloat = 95
    vector_start_cycles: NonNegativeFloat = 24
    vector_bytes: PositiveInt = _REPEAT_BYTES
    binary_cycles: PositiveFloat = 2
    sqrt_cycles: PositiveFloat = 2
    div_cycles: PositiveFloat = 2.25
    exp_cycles: PositiveFloat = 2
    reduce_cycles: PositiveFloat = 7
    function_cycles: PositiveFloat = 16
    l0_start_cycles: NonNegativeFloat = 42
    l0a_bytes_per_cycle: PositiveFloat = 256
    l0b_bytes_per_cycle: PositiveFloat = 128
    mad_start_cycles: NonNegativeFloat = 21
    fp32_passes: PositiveFloat = 2
    hbm_tb_per_s: PositiveFloat = 1.75
    l2_tb_per_s: PositiveFloat = 7.78
    hbm_read_share: PositiveFloat = 0.9
    hbm_write_share: PositiveFloat = 0.8

    def cycles(self, soc: Chip) -> dict[str, float]:
        """For one unit of each term that a step can have."""
        own = {name.removesuffix("_cycles"): value for name, value in self if name.endswith("_cycles")}
        speeds = {"plain": 1, **{name: own[name] for name in ("binary", "sqrt", "div", "exp", "function")}}
        rates = {"ub": self.core_gb_per_s, "l1": self.l1_gb_per_s, "drain": self.drain_gb_per_s}
        return {
            **own,
            **{name: cycles * _REPEAT_BYTES / self.vector_bytes for name, cycles in speeds.items()},
            **{f"{name}_bytes": soc.clock_mhz / (rate * 1e3) for name, rate in rates.items()},
            "transfer": self.latency_cycles,
            "short_run": self.run_cycles,
            "l0a_bytes": 1 / self.l0a_bytes_per_cycle,
            "l0b_bytes": 1 / self.l0b_bytes_per_cycle,
            "fractal": 1,
            "fp32_fractal": self.fp32_passes,
        }


class ConstantsFile(Model):
    schema_version: Literal[1] = 1
    defaults: dict[str, float] = {}
    chips: dict[str, dict[str, float]] = {}
    accuracy: dict[Family, Accuracy] = {}

    def of_chip(self, soc: Chip) -> dict[str, float]:
        return next((figures for name, figures in self.chips.items() if chip(name) == soc), {})


def published(soc: Chip) -> dict[str, float]:
    """The constants that config/chips.yaml gives."""
    rates = {"hbm_tb_per_s": soc.hbm_bytes_per_s, "l2_tb_per_s": soc.l2_bytes_per_s}
    # An fp32 fractal is half as deep.
    passes = _FRACTAL_OPS / soc.ops_per_cycle["cube"]["float32"] / 2
    return {name: rate / 1e12 for name, rate in rates.items() if rate} | {"fp32_passes": passes}


@cache
def built_in() -> ConstantsFile:
    return load_yaml(ConstantsFile, CONFIG / "cost.yaml")


def known_errors(path: Path | None = None) -> dict[Family, Accuracy]:
    return built_in().accuracy | (load_yaml(ConstantsFile, path).accuracy if path else {})


def load_constants(soc: Chip, path: Path | None = None) -> Constants:
    """The built-in ones, under those in the file at `path`."""
    figures = built_in().defaults | published(soc) | built_in().of_chip(soc)
    if path:
        file = load_yaml(ConstantsFile, path)
        figures |= file.defaults | file.of_chip(soc)
    return validate(Constants, figures, f"{path or CONFIG / 'cost.yaml'}: {soc.name}")
