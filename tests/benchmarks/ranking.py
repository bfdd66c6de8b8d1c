"""How well the cost model ranks published sweeps. Each is judged with constants fitted to the others.

TAB_REFERENCE_DATA=FOLDER python tests/benchmarks/ranking.py [--json]
"""

import csv
import json
import os
import sys
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean

import numpy as np
import torch
from scipy.optimize import least_squares

from ascendbench.ascend.kernel_rules import accessed_tile, judge_kernel
from ascendbench.chips import chip
from ascendbench.executor.addresses import Pointer
from ascendbench.fake_device.target import Target
from ascendbench.frontend.immediate import Immediate
from ascendbench.frontend.session import attached, load_front_end
from ascendbench.toolchain.installation import Toolchain
from ascendbench.ttir.parser import parse
from ascendbench.tuning.agreement import rank_correlation
from ascendbench.tuning.cost.model import CostModel
from ascendbench.tuning.cost.sampling import sample_launch
from ascendbench.tuning.cost.work import LaunchWork

# The sweeps do not name their chip. Their core count and bandwidth are this one's.
CHIP = chip("910B4")
# Where each fit starts, and what it is drawn back to. Neither comes from these sweeps.
PRIORS = {"program_us": 0.04, "run_cycles": 1.0}
PRIOR_WEIGHT = 0.05


@dataclass
class Point:
    config: str
    measured_us: float | None
    fits: bool
    tile_lanes: int
    work: LaunchWork


class Sampler(Immediate):
    def launch(self, kernel, grid, arguments):
        named = [Pointer("tensor", item) if isinstance(item, torch.Tensor) else item for item in arguments]
        fit = judge_kernel(kernel, CHIP)
        tile_lanes = max(accessed_tile(op).size for op in parse(kernel.ttir).walk() if op.name == "tt.load")
        self.seen = not fit.errors, tile_lanes, sample_launch(kernel, fit, grid, named)

    def allocated(self, tensor):
        """Untouched memory costs nothing, and one input is 2 GiB."""


def read_sweeps(path):
    toolchain = Toolchain.pinned()
    toolchain.install()
    load_front_end("ascend", toolchain.folder)
    sampler, sweeps = Sampler(), defaultdict(list)
    with (
        attached(sampler, Target("ascend", CHIP.name, CHIP.cube_cores, CHIP.vector_cores)),
        path.open() as rows,
    ):
        from sweep_kernels import LAUNCHERS

        for row in csv.DictReader(rows):
            config = {
                key: int(value) for key, value in (item.split("=") for item in row["config"].split(";"))
            }
            shape = tuple(map(int, row["shape"].split("x")))
            LAUNCHERS[row["sweep"]](shape, getattr(torch, row["dtype"]), **config)
            measured = float(row["latency_us"]) if row["status"] == "ok" else None
            sweeps[row["sweep"]].append(Point(row["config"], measured, *sampler.seen))
    return sweeps


def with_constants(values):
    model = CostModel.of(CHIP)
    return replace(model, constants=model.constants.model_copy(update=values))


def fit(sweeps):
    """Least squares on log times. Each sweep has a free level, since its kernel is a reconstruction."""
    priors = np.array(list(PRIORS.values()))

    def values(logs):
        return dict(zip(PRIORS, map(float, priors * np.exp(logs)), strict=True))

    def residuals(logs):
        model = with_constants(values(logs))
        errors = [np.log([model.predict(p.work).us / p.measured_us for p in points]) for points in sweeps]
        return np.concatenate([*(error - error.mean() for error in errors), PRIOR_WEIGHT * logs])

    return values(least_squares(residuals, np.zeros(len(PRIORS))).x)


def judge(points, model):
    measured = [point.measured_us for point in points]
    predicted = [model.predict(point.work).us for point in points]
    # As in the prefilter, what the compiler refuses is never chosen, even though a card ran it.
    usable = [index for index, point in enumerate(points) if point.fits]
    largest = max(points[index].tile_lanes for index in usable)
    return {
        "model": measured[min(usable, key=predicted.__getitem__)] / min(measured),
        "random": fmean(measured) / min(measured),
        "largest_tile": fmean(measured[i] for i in usable if points[i].tile_lanes == largest) / min(measured),
        "rank_correlation": rank_correlation(predicted, measured),
        "points": [
            [p.config, p.measured_us, round(us, 2), p.fits] for p, us in zip(points, predicted, strict=True)
        ],
    }


def benchmark(folder):
    every = read_sweeps(Path(folder, "ascend/data/config_sweeps.csv"))
    timed = {name: [point for point in points if point.measured_us] for name, points in every.items()}
    results = {
        name: judge(points, with_constants(fit([timed[other] for other in timed if other != name])))
        for name, points in timed.items()
    }
    columns = ("model", "random", "largest_tile", "rank_correlation")
    return {
        "sweeps": results,
        "mean": {column: fmean(result[column] for result in results.values()) for column in columns},
        "fitted_to_all": fit(list(timed.values())),
        "compiler_disagrees": [
            f"{name} {point.config}"
            for name, points in every.items()
            for point in points
            if point.fits != bool(point.measured_us)
        ],
    }


def main():
    if not (folder := os.environ.get("TAB_REFERENCE_DATA")):
        sys.exit("Set TAB_REFERENCE_DATA to the folder that holds ascend/data/config_sweeps.csv.")
    report = benchmark(folder)
    if "--json" in sys.argv:
        print(json.dumps(report))
        return
    print(f"{'top-1 regret':32}", *(f"{column:>17}" for column in report["mean"]))
    for name, result in {**report["sweeps"], "mean": report["mean"]}.items():
        print(f"{name:32}", *(f"{result[column]:17.3f}" for column in report["mean"]))
    print(
        "Fitted to all sweeps:", *(f"{name}={value:.3g}" for name, value in report["fitted_to_all"].items())
    )
    print(
        "The compiler and the card disagree on what fits:", ", ".join(report["compiler_disagrees"]) or "never"
    )


if __name__ == "__main__":
    main()
