"""The measurements here are synthetic: the model's own times, with constants that the fit must find again."""

import pytest
from click.testing import CliRunner
from made_up_results import WORK, timed
from ports import example

from ascendbench.chips import chip
from ascendbench.cli import main
from ascendbench.common.files import digest, write_json
from ascendbench.cost.constants import load_constants
from ascendbench.cost.fitting import scaled
from ascendbench.cost.model import CostModel
from ascendbench.schemas.measurement import CaseMeasurement, Measurement
from ascendbench.tuning.calibration import observations_of

pytestmark = pytest.mark.slow

SOC = chip("910B2")
TRUTH = {"vector_launch_us": 2.5, "hbm_read_share": 0.6, "hbm_write_share": 0.6}
LLAMA = ["llama3_8b_prefill", "llama3_70b_decode"]
PORTS = [
    *(
        (task, example(task, ("MAX_BLOCK = 4096", f"MAX_BLOCK = {block}")), LLAMA)
        for task in ("L1_12_rms_norm", "L2_04_silu_and_mul")
        for block in (512, 1024, 2048, 4096)
    ),
    ("L1_05_gather_block_tables", example("L1_05"), ["llama3_8b_128k", "gemma3_27b_128k"]),
]


def write_profile(folder, task, source, times, **fields):
    cases = [CaseMeasurement(case=case, work=WORK, configurations=[timed(us)]) for case, us in times.items()]
    usual = {"backend": "npu", "proxy": False, "status": "measured", "chip": SOC.name}
    measurement = Measurement(task_id=task, cases=cases, solution_sha256=digest(source), **usual | fields)
    write_json(folder / "profile.json", measurement.model_dump())
    (folder / "solution.py").write_text(source)
    return folder / "profile.json"


def calibrate(*arguments):
    return CliRunner().invoke(main, ["calibrate", *map(str, arguments)])


def test_known_constants_are_found_again(grader, tmp_path):
    before = load_constants(SOC)
    card = CostModel(SOC, scaled(before, TRUTH))
    for number, (task, source, cases) in enumerate(PORTS):
        profile = write_profile(tmp_path / str(number), task, source, dict.fromkeys(cases, 1))
        found = observations_of(grader, profile, [source])
        times = {case: seen.predicted_us(card) for case, seen in zip(cases, found, strict=True)}
        write_profile(profile.parent, task, source, times)
    done = calibrate(tmp_path, "--out", tmp_path / "mine.yaml")
    assert done.exit_code == 0, done.output
    medians = {line[:38].strip(): float(line.split()[-2]) for line in done.output.splitlines()[1:4]}
    assert medians["before"] > 1.2 and medians["after"] < 1.05
    assert medians["after, on ports left out of the fit"] < 1.15
    after = load_constants(SOC, tmp_path / "mine.yaml")
    assert after.vector_launch_us == pytest.approx(card.constants.vector_launch_us, rel=0.15)
    assert after.hbm_read_share == pytest.approx(card.constants.hbm_read_share, rel=0.15)
    # No port here has a tl.dot, and other chips were not measured.
    assert after.l1_gb_per_s == before.l1_gb_per_s
    assert load_constants(chip("910B4"), tmp_path / "mine.yaml") == load_constants(chip("910B4"))


def test_a_gpus_times_and_a_lost_port_are_left_out(tmp_path):
    task, source, cases = PORTS[0]
    write_profile(tmp_path / "gpu", task, source, {cases[0]: 9}, backend="gpu", proxy=True)
    lost = write_profile(tmp_path / "lost", task, source, {cases[0]: 9})
    lost.with_name("solution.py").write_text("edited")
    done = calibrate(tmp_path, "--out", tmp_path / "mine.yaml")
    assert done.exit_code == 2 and not (tmp_path / "mine.yaml").exists()
    assert all(words in done.output for words in ("a GPU's", "--solutions", "No time from an Ascend card"))
