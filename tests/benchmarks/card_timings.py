"""Holds the cost model to times from real cards. Each kernel is judged with constants fitted to the others.

    TAB_REFERENCE_DATA=FOLDER python tests/benchmarks/card_timings.py [--points] [--constants KIND]

It ends with the constants that fit all rows, and the accuracy by family, as config/cost.yaml takes them.
"""

import argparse
import functools
import json
import statistics
from collections import defaultdict, namedtuple

import torch
import yaml
from cards.rows import read_rows

from ascendbench.ascend.compiler import check_kernel
from ascendbench.cost.constants import Constants, published
from ascendbench.cost.fitting import Observation, accuracy, fit, scaled
from ascendbench.cost.model import CostModel
from ascendbench.cost.sampling import sample_counts
from ascendbench.cost.work import launch_work
from ascendbench.executor.addresses import Pointer
from ascendbench.fake_device.target import Target
from ascendbench.frontend.immediate import Immediate
from ascendbench.frontend.session import attached, load_front_end
from ascendbench.toolchain.installation import Toolchain

Point = namedtuple("Point", "predicted_us measured_us kernel")


class Listener(Immediate):
    """Learns each launch's work, and runs none in full."""

    def __init__(self, row):
        super().__init__()
        self.row = row
        self.works = []

    def launch(self, kernel, grid, arguments):
        named = [Pointer("tensor", item) if isinstance(item, torch.Tensor) else item for item in arguments]
        compiled = check_kernel(kernel, self.row.chip)
        if compiled.errors:
            return
        warm = () if "L2 flushed" in self.row.method else None
        counts = functools.partial(sample_counts, kernel, grid, named)
        self.works.append(launch_work(kernel, compiled, self.row.chip, grid, named, None, counts, warm))

    def allocated(self, tensor):
        """Untouched memory costs nothing."""


def observe(rows):
    """Each row that the pinned compiler accepts, with its observation."""
    toolchain = Toolchain.pinned()
    toolchain.install()
    load_front_end("ascend", toolchain.folder)
    from cards import launchers

    for row in rows:
        listener = Listener(row)
        if row.kernel not in launchers.WITHOUT_STAND_IN:
            with attached(listener, Target.of_chip(row.chip.name)):
                launchers.run(row)
        if listener.works:
            yield row, Observation(row.kernel, row.chip, listener.works, row.measured_us)


def unfitted(chip):
    return Constants(**published(chip))


def predicted(observation, factors):
    return observation.predicted_us(CostModel(observation.chip, scaled(unfitted(observation.chip), factors)))


def left_out(observations):
    predictions = {}
    for kernel in dict.fromkeys(item.group for item in observations):
        factors = fit([item for item in observations if item.group != kernel], unfitted)
        predictions |= {item: predicted(item, factors) for item in observations if item.group == kernel}
    return [predictions[item] for item in observations]


def report_accuracy(rows, predictions):
    families = defaultdict(list)
    for row, us in zip(rows, predictions, strict=True):
        for family in (row.family, "all"):
            families[family].append(us / row.measured_us)
    print("| Family | Points | Median factor | Within 2 times | Worst |\n|---|---|---|---|---|")
    for family, ratios in sorted(families.items(), key=lambda item: item[0] == "all"):
        found = accuracy(ratios)
        near = statistics.fmean(0.5 <= ratio <= 2 for ratio in ratios)
        print(f"| {family} | {found.points} | {found.median_factor} | {near:.0%} | {found.worst_factor} |")
    return {family: accuracy(ratios).model_dump() for family, ratios in families.items() if family != "all"}


def report_regret(rows, predictions):
    sweeps = defaultdict(list)
    for row, us in zip(rows, predictions, strict=True):
        sweeps[row.sweep].append(Point(us, row.measured_us, row.kernel))
    compared = [points for name, points in sweeps.items() if name and len(points) > 1]
    for title, is_one_kernel in (
        ("sweeps of one kernel's tiles", True),
        ("pairs of different kernels", False),
    ):
        chosen = [points for points in compared if has_one_kernel(points) == is_one_kernel]
        regrets = [min(points).measured_us / min(point.measured_us for point in points) for points in chosen]
        print(
            f"\nRegret over {len(regrets)} {title}: mean {statistics.fmean(regrets):.3f}, worst "
            f"{max(regrets):.3f}."
        )


def has_one_kernel(points):
    return len({point.kernel for point in points}) == 1


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--points", action="store_true", help="list every point")
    parser.add_argument(
        "--constants",
        choices=["left-out", "unfitted", "built-in"],
        default="left-out",
        help="judge fits that leave each kernel out, the figures before any fit, or config/cost.yaml",
    )
    parser.add_argument("--json", action="store_true", help="end with the accuracy by family, on one line")
    arguments = parser.parse_args()
    every = read_rows()
    rows, observations = zip(*observe(every), strict=True)
    print(f"{len(rows)} of {len(every)} points have a prediction.\n")
    if arguments.constants == "left-out":
        predictions = left_out(observations)
    elif arguments.constants == "unfitted":
        predictions = [predicted(item, {}) for item in observations]
    else:
        predictions = [item.predicted_us(CostModel.of(item.chip)) for item in observations]
    if arguments.points:
        for row, us in zip(rows, predictions, strict=True):
            ratio = us / row.measured_us
            print(f"{row.kernel:26} measured {row.measured_us:9.1f} us, predicted {ratio:.2f} of that")
    found = report_accuracy(rows, predictions)
    report_regret(rows, predictions)
    if arguments.constants == "left-out":
        factors = fit(observations, unfitted)
        fitted = {
            name: float(f"{value:.3g}") for name, value in scaled(Constants(), factors) if name in factors
        }
        print("\n" + yaml.safe_dump({"defaults": fitted, "accuracy": found}, sort_keys=False))
    if arguments.json:
        print(json.dumps(found))


if __name__ == "__main__":
    main()
