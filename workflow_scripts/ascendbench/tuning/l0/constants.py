"""The model's constants: the built-in ones, and files that replace some of them."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, Literal, get_args

import yaml
from pydantic import ConfigDict, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from ascendbench.chips import Arch, chip, chip_names
from ascendbench.common.files import write_atomic
from ascendbench.common.models import Model, load_yaml, validate
from ascendbench.errors import TabError
from ascendbench.paths import CONFIG

ARCHITECTURES: tuple[Arch, ...] = get_args(Arch)
DEFAULT_ARCH: Arch = "a2a3"


class Constants(Model):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    l0a_bytes: PositiveInt
    l0b_bytes: PositiveInt
    l0c_bytes: PositiveInt
    load_a_bytes_per_cycle: PositiveFloat
    load_b_bytes_per_cycle: PositiveFloat
    drain_bytes_per_cycle: PositiveFloat
    drain_fixed_cycles: NonNegativeFloat
    drain_row_cycles: NonNegativeFloat
    drain_pass_cycles: NonNegativeFloat
    mad_issue_cycles: NonNegativeInt
    mad_fp32_passes: PositiveInt


class _ConstantsFile(Model):
    schema_version: Literal[1]
    architectures: dict[Arch, dict[str, Any]]


def architecture(name: str) -> Arch:
    """The architecture of that name, or that of the chip of that name."""
    for arch in ARCHITECTURES:
        if arch == name.lower():
            return arch
    try:
        return chip(name).arch
    except TabError as error:
        raise TabError(f"{error} Architectures: {', '.join(ARCHITECTURES)}.") from None


def load_constants(arch: str = DEFAULT_ARCH, path: Path | None = None) -> Constants:
    """The built-in constants of an architecture or chip, under those that the file at `path` gives."""
    arch = architecture(arch)
    return _built_in(arch) if path is None else _overlay(_built_in(arch).model_dump(), arch, path)


def architectures_in(path: Path) -> list[Arch]:
    return list(load_yaml(_ConstantsFile, path).architectures)


def write_constants(path: Path, arch: Arch, values: Mapping[str, float]) -> None:
    document = _ConstantsFile(schema_version=1, architectures={arch: dict(values)})
    write_atomic(path, yaml.safe_dump(document.model_dump(), sort_keys=False))


@cache
def _built_in(arch: Arch) -> Constants:
    example = next(known for known in map(chip, chip_names()) if known.arch == arch)
    sizes = example.model_dump(include={"l0a_bytes", "l0b_bytes", "l0c_bytes"})
    return _overlay(sizes, arch, CONFIG / "l0.yaml")


def _overlay(base: dict[str, Any], arch: Arch, path: Path) -> Constants:
    given = load_yaml(_ConstantsFile, path).architectures
    if arch not in given:
        raise TabError(f"{path} has no constants for {arch}. It has: {', '.join(given) or 'none'}.")
    return validate(Constants, base | given[arch], f"{path}: {arch}")
