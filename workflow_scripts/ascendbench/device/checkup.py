"""What `tab doctor --device` looks at. Each check returns what it found, or raises what to do about it."""

from __future__ import annotations

import math
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

import yaml

from ascendbench.about import __version__
from ascendbench.common.files import digest
from ascendbench.common.models import load_json
from ascendbench.common.textfiles import read_yaml
from ascendbench.corpus import catalogue
from ascendbench.device.node import Order, run_in_nodes_python, run_on_node
from ascendbench.device.survey import ASCEND_LIBRARIES, LIBRARIES
from ascendbench.errors import TabError
from ascendbench.processes.forking import call_forked
from ascendbench.processes.scratch import temporary_folder
from ascendbench.schemas.node_report import NodeCheck, NodeReport, Survey
from ascendbench.schemas.shortlist import CaseShortlist, Entry, Prefilter
from ascendbench.settings import Settings
from ascendbench.toolchain.probing import compiler_in, release_in, version_in

_TASK = "L2_04_silu_and_mul"
_PORT = Path(__file__).with_name("trial_port.py")
_CASE = {"tokens": 32, "hidden": 500, "dtype": "float16"}
_SHORT = {"warmup_calls": 1, "timed_calls": 3, "checked_calls": 1, "job_minutes": 10}
_OLDEST_PYTHON = (3, 10)


class NodeCheckup:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings.anchored().model_copy(update={"hidden_cases": 0})
        self._settings.device = self._settings.device.model_copy(update=_SHORT)
        self._on_npu = settings.device.backend == "npu"
        self.report = NodeReport(tab_version=__version__, backend=settings.device.backend)

    def checks(self) -> Iterator[NodeCheck]:
        """The kernel is tried only on a node that has all that it needs."""
        yield self._checked("node's Python", self._python)
        if (survey := self.report.survey) is None:
            return
        yield self._checked("libraries", lambda: _libraries(survey, self._on_npu))
        if self._on_npu:
            yield self._checked("triton-ascend", lambda: _release(survey, self._settings.release))
            yield self._checked("Ascend compiler", lambda: _ascend_compiler(survey))
            yield self._checked("C++ compiler", lambda: _host_compiler(survey))
            yield self._checked("msprof", lambda: _msprof(survey))
        if all(check.passed for check in self.report.checks):
            yield self._checked("one kernel", self._kernel)

    def _checked(self, name: str, check: Callable[[], str]) -> NodeCheck:
        try:
            result = NodeCheck(name=name, passed=True, detail=check())
        except (TabError, OSError) as error:
            result = NodeCheck(name=name, passed=False, detail=str(error))
        self.report.checks.append(result)
        return result

    def _python(self) -> str:
        with temporary_folder() as folder:
            path = folder / "survey.json"
            ending = run_in_nodes_python(
                ["-m", "ascendbench.device.survey", str(path)], self._settings.device
            )
            if not path.exists():
                raise TabError(f"It does not start. Check device.python and device.environment. {ending}")
            survey = self.report.survey = load_json(Survey, path)
        found = f"{survey.python} is Python {survey.python_version}"
        if tuple(map(int, survey.python_version.split(".")[:2])) < _OLDEST_PYTHON:
            raise TabError(f"{found}, and the runner needs {'.'.join(map(str, _OLDEST_PYTHON))} or later.")
        return found

    def _kernel(self) -> str:
        source = _PORT.read_text("utf-8")
        cases = [CaseShortlist(case="timed", entries=[Entry(configs=[], predicted_us=None)])]
        shortlist = Prefilter(
            task_id=_TASK, soc=self._settings.soc, solution_sha256=digest(source), cases=cases
        )
        with temporary_folder() as folder:
            task = _small_task(folder)
            order = Order(source=source, prefilter=shortlist, settings=self._settings, threads=1, task=task)
            found = call_forked(lambda: run_on_node(order), seconds=math.inf, kept=True)
        self.report.measurement = found
        best = found.cases[0].best if found.status == "measured" else None
        if not best or not best.timing:
            raise TabError(found.failure)
        if best.kernels_failure:
            raise TabError(
                f"{best.kernels_failure} Times do not need it: set device.kernel_details to false."
            )
        return f"it is correct on {found.chip}, and {found.tool} times it at {best.timing.median_us:.1f} us"


def _small_task(parent: Path) -> Path:
    original = catalogue.locate(_TASK)
    folder = parent / _TASK
    folder.mkdir()
    shutil.copyfile(original / "task.py", folder / "task.py")
    cases = {"cases": [{"id": "checked", **_CASE}], "performance": [{"id": "timed", **_CASE}]}
    (folder / "task.yaml").write_text(yaml.safe_dump(read_yaml(original / "task.yaml") | cases), "utf-8")
    return folder


def _libraries(survey: Survey, on_npu: bool) -> str:
    wanted = list(LIBRARIES.values())
    if on_npu:
        wanted += ASCEND_LIBRARIES.values()
    if missing := [name for name in wanted if name not in survey.libraries]:
        raise TabError(
            f"{survey.python} lacks {', '.join(missing)}. Install that there, or set device.python to the "
            "Python that has the card's software."
        )
    return ", ".join(
        f"{name} {survey.libraries[name]}".strip() for name in wanted if name.startswith("torch")
    )


def _release(survey: Survey, configured: str) -> str:
    try:
        if survey.packages_folder is None:
            raise TabError(f"{survey.python} has no Triton.")
        name = release_in(survey.packages_folder).name
    except TabError as error:
        raise TabError(f"{error} Set device.python to a Python with a supported triton-ascend.") from error
    version = version_in(survey.packages_folder) or name
    if name != configured:
        return f"{version}. Ports are graded for {configured}: set `release: {name}`"
    return version


def _ascend_compiler(survey: Survey) -> str:
    own = survey.packages_folder and compiler_in(survey.packages_folder, search_path="")
    named = survey.variables.get("TRITON_NPU_COMPILER_PATH")
    if found := own or survey.programs.get("bishengir-compile") or named:
        return str(found)
    raise TabError(
        "bishengir-compile is not on the node's PATH. Source CANN's set_env.sh in device.environment."
    )


def _host_compiler(survey: Survey) -> str:
    found = survey.compiler_variable or survey.programs.get("clang++") or survey.programs.get("g++")
    if not found:
        raise TabError("triton-ascend builds a launcher for each kernel, and needs clang++ or g++ for that.")
    if not survey.has_headers:
        raise TabError(
            f"{survey.python} has no Python.h, which launchers need. Install its development package."
        )
    return found


def _msprof(survey: Survey) -> str:
    if "msprof" not in survey.programs:
        raise TabError("It is not on the node's PATH. Source CANN's set_env.sh in device.environment.")
    if "python3" not in survey.programs:
        raise TabError("It exports with a `python3`, and the node's PATH has none.")
    return survey.programs["msprof"]
