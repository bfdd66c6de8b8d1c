"""Verdicts and measurements with round figures, for the tests of scoring and of the report."""

from ascendbench.corpus.listing import TaskEntry
from ascendbench.schemas.findings import Finding
from ascendbench.schemas.measurement import CaseMeasurement, ConfigurationResult, Measurement, Timing
from ascendbench.schemas.score import Basis
from ascendbench.schemas.shapes import CaseWork
from ascendbench.schemas.verdict import Verdict
from ascendbench.scoring.samples import Sample
from ascendbench.scoring.totals import total

BASIS = Basis(corpus="c", tolerances="t", toolchain="x", soc="Ascend910B2", secret="default", hidden_cases=2)
CATALOGUE = [
    TaskEntry("A", 1, "norm", "vllm", ""),
    TaskEntry("B", 1, "moe", "vllm", ""),
    TaskEntry("C", 2, "moe", "vllm", ""),
    TaskEntry("D", 3, "moe", "vllm", ""),
]
# 175 MB at the 910B2's 1.75 TB/s: a reference time of 100 us.
WORK = CaseWork(vector_flops=0, cube_flops=0, bytes_read=100_000_000, bytes_written=75_000_000)


def timed(median_us, spread=0.01, **fields):
    timing = Timing(calls=50, median_us=median_us, p99_us=1.1 * median_us, spread=spread)
    return ConfigurationResult(**{"correct": True, "timing": timing, **fields})


def measurement(task, *cases, work=WORK, **fields):
    """A case is a median time, or a list of configurations."""
    measured = [
        CaseMeasurement(
            case=f"case_{index}", work=work, configurations=case if isinstance(case, list) else [timed(case)]
        )
        for index, case in enumerate(cases)
    ]
    usual = {
        "backend": "npu",
        "proxy": False,
        "status": "measured",
        "chip": "Ascend910B2",
        "solution_sha256": "s",
    }
    return Measurement(task_id=task, cases=measured, **usual | fields)


def passed(task, *cases, name=None, **fields):
    verdict = Verdict(task_id=task, soc="Ascend910B2", secret="default", passed=True)
    return Sample(verdict, measurement(task, *cases, **fields) if cases or fields else None, name)


def rejected(task, message="wrong", name=None):
    findings = [Finding(kind="mismatch", message=message)]
    return Sample(Verdict(task_id=task, soc="Ascend910B2", secret="default", findings=findings), name=name)


def inconclusive(task):
    return Sample(Verdict(task_id=task, soc="Ascend910B2", secret="default", inconclusive=True))


def score_of(*samples, name="ports", catalogue=CATALOGUE, **basis):
    return total(name, samples, BASIS.model_copy(update=basis), catalogue)
