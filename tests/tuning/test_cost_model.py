import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from reference_data import reference_path

from ascendbench.chips import chip, chip_names
from ascendbench.scripts.runner import CHECKING, execute, target_for
from ascendbench.tuning.cost.model import CostModel
from ascendbench.tuning.cost.work import Dot, LaunchWork, ProgramWork, Transfers, VectorOp
from ascendbench.tuning.l0.constants import write_constants

pytestmark = pytest.mark.slow

HERE = Path(__file__).parent
MODEL = CostModel.of(chip("910B2"))


def streaming(programs=48, size=1 << 20, misaligned=0, footprint=1 << 20):
    program = ProgramWork(loads=Transfers(64, size, 4096, misaligned), trips=64)
    return LaunchWork(programs, False, True, footprint, [program])


@pytest.fixture(scope="module")
def predicted():
    report = execute([str(HERE / "scripts/launches.py")], target_for("ascend"), CHECKING)
    assert report.exit_code == 0, report
    return {launch.constexprs["CASE"]: launch.predicted_us for launch in report.launches}


@pytest.mark.parametrize(
    ("worse", "factor"), [("single_buffered", 1.1), ("two_cores", 4), ("many_programs", 3), ("scalarised", 5)]
)
def test_exec_predicts_the_known_pitfalls(predicted, worse, factor):
    assert predicted[worse] > factor * predicted["usual"] > 0


def test_a_transposed_tile_moves_in_runs(predicted):
    assert predicted["product"] <= predicted["transposed"] < 1.5 * predicted["product"]


def test_one_program_too_many_costs_a_wave():
    assert MODEL.predict(streaming(49)).us > 1.6 * MODEL.predict(streaming(48)).us


def test_a_short_last_program_does_not():
    work = streaming(49)
    work.samples.append(ProgramWork())
    assert MODEL.predict(work).us < 1.05 * MODEL.predict(streaming(48)).us


def test_data_beyond_the_l2_is_held_to_the_hbm_rate():
    prediction = MODEL.predict(streaming(size=64 << 20, footprint=1 << 40))
    assert prediction.bottleneck == "bandwidth"
    assert prediction.us == pytest.approx(48 * (64 << 20) / 1.75e6, rel=0.05)


def test_misaligned_runs_cost_more():
    assert MODEL.predict(streaming(misaligned=4096)).us > 2 * MODEL.predict(streaming()).us


def test_the_bottleneck_is_the_busiest_pipe():
    work = streaming()
    assert MODEL.predict(work).bottleneck == "mte2"
    work.samples[0].vector[VectorOp("exp", 32768)] = 1000
    assert MODEL.predict(work).bottleneck == "vector"
    assert MODEL.predict(LaunchWork(1, False, True, 0, [ProgramWork()])).bottleneck == "launch"


def test_fitted_l0_constants_price_the_cube(tmp_path):
    dot = Dot(128, 128, 64, 4)
    work = LaunchWork(24, True, True, 0, [ProgramWork(dots={dot: 1000}, drains={dot: 1})])
    write_constants(tmp_path / "l0.yaml", "a2a3", {"mad_fp32_passes": 8})
    before, after = MODEL.predict(work), replace(MODEL, l0_file=tmp_path / "l0.yaml").predict(work)
    assert before.bottleneck == after.bottleneck == "cube"
    assert after.us == pytest.approx(4 * before.us, rel=0.05)


def test_every_chip_has_constants():
    assert all(CostModel.of(chip(name)).predict(streaming()).us > 0 for name in chip_names())


def test_published_sweeps_are_ranked_well_when_left_out_of_the_fit():
    reference_path("ascend/data/config_sweeps.csv")
    command = [sys.executable, str(HERE.parent / "benchmarks/ranking.py"), "--json"]
    report = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    assert report["mean"]["model"] <= 1.10
    assert report["mean"]["model"] < report["mean"]["largest_tile"] < report["mean"]["random"]
    for name, value in report["fitted_to_all"].items():
        assert getattr(MODEL.constants, name) == pytest.approx(value, rel=0.05), (
            "config/cost.yaml is out of date"
        )
