"""The rows of `timings.csv`: times that other people measured on Ascend cards, each with its inputs."""

import csv
import json
import math
import os
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from ascendbench.chips import Chip, chip

_TENSOR = re.compile(r"(\w+)\[([\d,]*)\](?:=(.*))?")
# No larger tensor steers a kernel's branches.
_STEERING_ELEMENTS = 1 << 22


@dataclass(frozen=True)
class Row:
    kernel: str
    family: str
    entry: str
    inputs: dict
    # By kernel function.
    config: dict
    chip: Chip
    method: str
    measured_us: float
    pipe_ratios: dict
    # Rows that share this do the same work.
    sweep: str

    def arguments(self):
        """The grid, if the row launches a kernel itself, then the positional and the named arguments."""
        given = {name: _value(item) for name, item in self.inputs.items()}
        grid = tuple(given.pop("grid", ()))
        return grid, [given.pop(name) for name in list(given) if name.startswith("_")], given


def read_rows():
    with Path(os.environ["TAB_REFERENCE_DATA"], "ascend/data/timings.csv").open() as file:
        return [
            Row(
                *(row[key] for key in ("kernel_id", "family", "entry")),
                json.loads(row["inputs"]),
                json.loads(row["config"] or "{}"),
                chip(row["priced_as"]),
                row["method"],
                float(row["measured_us"]),
                json.loads(row["pipe_ratios"] or "{}"),
                row["compare"],
            )
            for row in csv.DictReader(file)
        ]


def _value(item):
    if not isinstance(item, str) or not (match := _TENSOR.fullmatch(item)):
        return item
    dtype_name, extents, content = match.groups()
    dtype = getattr(torch, dtype_name)
    shape = tuple(map(int, extents.split(",")))
    count = math.prod(shape)
    # NumPy's zeros take no memory until they are touched, and one input is 2 GiB.
    flat = torch.from_numpy(np.zeros(count * dtype.itemsize, np.uint8)).view(dtype)
    if content is None and dtype.is_floating_point:
        if count <= _STEERING_ELEMENTS:
            flat.uniform_(generator=torch.Generator().manual_seed(count))
    elif content and content.startswith("<"):
        flat[:] = torch.randint(int(content[1:]), (count,), generator=torch.Generator().manual_seed(count))
    elif content and ":" in content:
        first, step = map(int, content.split(":"))
        flat[:] = first + step * torch.arange(count)
    elif content and content != "0":
        values = list(map(float, content.split(",")))
        flat[:] = values[-1]
        flat[: len(values)] = torch.tensor(values)
    return flat.view(shape)
