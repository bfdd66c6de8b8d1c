import json
import subprocess
import sys
from pathlib import Path

import pytest
from reference_data import reference_path

from ascendbench.chips import chip, chip_names
from ascendbench.cost.constants import Constants, built_in, load_constants
from ascendbench.cost.model import CostModel, HostWork, Limits
from ascendbench.errors import TabError
from ascendbench.scripts.runner import CHECKING, execute, target_for
from ascendbench.settings import load_settings
from ascendbench.tuning.l0.constants import write_constants
from ascendbench.tuning.models import model_for

HERE = Path(__file__).parent
SOC = chip("910B2")


def predictions(soc, *arguments):
    report = execute([str(HERE / "scripts/launches.py"), *arguments], target_for("ascend", soc), CHECKING)
    assert report.exit_code == 0, report
    return {launch.constexprs["CASE"]: launch.predicted_us for launch in report.launches}


@pytest.fixture(scope="module")
def predicted():
    return predictions(SOC.name)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("worse", "better", "factor"),
    [
        ("single_buffered", "usual", 1.05),
        ("two_cores", "usual", 4),
        ("many_programs", "usual", 2),
        ("scalarised", "usual", 5),
        ("one_program_too_many", "one_wave", 1.6),
        ("misaligned_rows", "aligned_rows", 1.5),
        ("mixed", "product", 1.5),
        ("fp32_product", "product", 1.2),
    ],
)
def test_exec_predicts_the_known_pitfalls(predicted, worse, better, factor):
    assert predicted[worse] > factor * predicted[better] > 0


@pytest.mark.slow
def test_a_short_last_program_costs_no_wave(predicted):
    assert predicted["short_last_program"] < 1.1 * predicted["one_wave"]


@pytest.mark.slow
def test_a_loop_is_priced_by_the_trips_that_its_data_give(predicted):
    launch = built_in().defaults["vector_launch_us"]
    assert predicted["many_trips"] - launch == pytest.approx(4 * (predicted["few_trips"] - launch), rel=0.15)


@pytest.mark.slow
def test_a_950s_schedule_is_priced_too():
    found = predictions(next(name for name in chip_names() if "95" in name), "vector")
    assert found["two_cores"] > found["usual"] > 0


def test_data_beyond_the_l2_is_held_to_the_hbms_rate():
    model = CostModel.of(SOC)
    cold, warm = (model.predict(HostWork(1e9, 1, held)).us for held in (0, 1e9))
    assert cold == pytest.approx(1e9 / 1.75e6 / model.constants.hbm_read_share, rel=0.02)
    assert warm < cold / 2


def test_the_limits_shares_add_up_to_the_time():
    limits = Limits(2, 30, 10, 28, 1)
    assert sum(limits.shares) == pytest.approx(limits.us) and 32 < limits.us < 36


def test_fitted_l0_constants_price_the_cube(tmp_path):
    write_constants(tmp_path / "l0.yaml", "a2a3", {"mad_fp32_passes": 8})
    settings = load_settings(overrides={"tuning": {"l0_constants": tmp_path / "l0.yaml"}})
    assert (CostModel.of(SOC).cycles["fp32_fractal"], model_for(settings).cycles["fp32_fractal"]) == (2, 8)


def test_every_chip_has_constants():
    assert all(CostModel.of(chip(name)).predict(HostWork(1e6, 1e6)).us > 0 for name in chip_names())


def test_the_built_in_file_lists_every_constant():
    assert {*built_in().defaults, "fp32_passes"} == set(Constants.model_fields)


def test_a_file_of_the_first_release_still_opens(tmp_path):
    (path := tmp_path / "cost.yaml").write_text(
        "schema_version: 1\ndefaults: {run_cycles: 4.8, vector_bytes: 256}\nchips: "
        "{910b2: {core_gb_per_s: 90}}"
    )
    constants = load_constants(SOC, path)
    assert (constants.run_cycles, constants.core_gb_per_s) == (4.8, 90)


@pytest.mark.parametrize("entry", ["core_gb_per_s: 0", "core_speed: 1", "flag_cycles: .nan"])
def test_a_bad_constant_is_named(tmp_path, entry):
    (path := tmp_path / "cost.yaml").write_text(f"defaults: {{{entry}}}")
    with pytest.raises(TabError, match=entry.partition(":")[0]):
        load_constants(SOC, path)


@pytest.mark.slow
def test_the_built_in_constants_meet_the_times_of_real_cards():
    """These times were in the fit. The benchmark's default, which leaves each kernel out, takes minutes."""
    reference_path("ascend/data/timings.csv")
    command = [
        sys.executable,
        str(HERE.parent / "benchmarks/card_timings.py"),
        "--constants=built-in",
        "--json",
    ]
    found = json.loads(subprocess.run(command, capture_output=True, check=True).stdout.splitlines()[-1])
    for family, stated in built_in().accuracy.items():
        assert found[family]["points"] == stated.points
        assert found[family]["median_factor"] <= stated.median_factor + 0.02, (
            "config/cost.yaml is out of date"
        )
