"""The schema of `config/tolerances.yaml`."""

from __future__ import annotations

import functools
from typing import Literal

from ascendbench import paths
from ascendbench.common.models import Model, load_yaml
from ascendbench.errors import TabError


class ToleranceClass(Model):
    about: str
    exact: bool = False
    rtol_eps: float = 0
    row_eps: float = 0
    off_by_one_share: float = 0


class Tolerances(Model):
    schema_version: Literal[1]
    base: float
    classes: dict[str, ToleranceClass]

    def named(self, name: str) -> ToleranceClass:
        if name not in self.classes:
            raise TabError(
                f"There is no tolerance class {name!r}. The classes are {', '.join(self.classes)}."
            )
        return self.classes[name]


@functools.cache
def tolerances() -> Tolerances:
    return load_yaml(Tolerances, paths.CONFIG / "tolerances.yaml")
