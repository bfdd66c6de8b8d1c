"""Cores, buffers and peak rates of each Ascend chip. config/chips.yaml has the figures and their sources."""

from __future__ import annotations

from functools import cache
from typing import Any, Literal

from pydantic import ConfigDict, PositiveFloat, PositiveInt

from ascendbench.common.models import Model, load_yaml, validate
from ascendbench.errors import TabError
from ascendbench.paths import CONFIG

DEFAULT_CHIP = "Ascend910B2"

Arch = Literal["a2a3", "a5"]
Unit = Literal["cube", "vector"]

# The file uses the units of data sheets, and the code bytes and seconds.
_UNITS = {
    "_kib": ("_bytes", 1 << 10),
    "_mib": ("_bytes", 1 << 20),
    "_gib": ("_bytes", 1 << 30),
    "_tb_per_s": ("_bytes_per_s", 1e12),
}


class Chip(Model):
    """UB, L1 and L0 sizes are per core; the rest is for the whole chip. An unpublished bandwidth is None."""

    model_config = ConfigDict(frozen=True)

    name: str
    arch: Arch
    cube_cores: PositiveInt
    vector_cores: PositiveInt
    clock_mhz: PositiveInt
    ub_bytes: PositiveInt
    l1_bytes: PositiveInt
    l0a_bytes: PositiveInt
    l0b_bytes: PositiveInt
    l0c_bytes: PositiveInt
    l2_bytes: PositiveInt
    hbm_bytes: PositiveInt
    hbm_bytes_per_s: PositiveFloat | None = None
    l2_bytes_per_s: PositiveFloat | None = None
    cj_hbm_bytes_per_s: PositiveFloat | None = None
    cj_l2_bytes_per_s: PositiveFloat | None = None
    ops_per_cycle: dict[Unit, dict[str, PositiveInt]]

    def __hash__(self) -> int:
        return hash(self.name)

    def cores(self, unit: Unit) -> int:
        return self.cube_cores if unit == "cube" else self.vector_cores

    def peak_ops_per_s(self, unit: Unit, dtype: str) -> float | None:
        """The whole chip's peak for a dtype as torch names it ("bfloat16"), or None if none is known."""
        per_cycle = self.ops_per_cycle[unit].get(dtype)
        return None if per_cycle is None else per_cycle * self.cores(unit) * self.clock_mhz * 1e6


class _ChipFile(Model):
    schema_version: Literal[1]
    architectures: dict[str, dict[str, Any]]
    aliases: dict[str, str]
    chips: dict[str, dict[str, Any]]


def chip(name: str = DEFAULT_CHIP) -> Chip:
    """The chip of that name or alias, in any case and with or without "Ascend"."""
    found = _chips().get(_key(name))
    if found is None:
        raise TabError(f"Unknown chip {name!r}. Known chips: {', '.join(chip_names())}.")
    return found


def chip_names() -> list[str]:
    return list(dict.fromkeys(known.name for known in _chips().values()))


def _key(name: str) -> str:
    return "".join(name.lower().split()).removeprefix("ascend")


@cache
def _chips() -> dict[str, Chip]:
    path = CONFIG / "chips.yaml"
    file = load_yaml(_ChipFile, path)
    chips = {}
    for name, own in file.chips.items():
        figures = file.architectures.get(own.get("arch", ""), {}) | own | {"name": name}
        fields = dict(_in_base_units(key, value) for key, value in figures.items())
        chips[_key(name)] = validate(Chip, fields, f"{path}: {name}")
    return chips | {_key(alias): chips[_key(name)] for alias, name in file.aliases.items()}


def _in_base_units(key: str, value: Any) -> tuple[str, Any]:
    for suffix, (base, factor) in _UNITS.items():
        if key.endswith(suffix) and isinstance(value, int | float):
            return key.removesuffix(suffix) + base, value * factor
    return key, value
