"""A warm process with the Ascend front end. Each check is a fork of it, so none sees another's modules."""

from __future__ import annotations

import functools
import os
import sys
from pathlib import Path

from ascendbench.checking import shipping
from ascendbench.checking.examining import blank_result, examined
from ascendbench.checking.host_errors import host_finding
from ascendbench.checking.places import Places
from ascendbench.checking.result import CheckResult
from ascendbench.errors import HarnessFault
from ascendbench.fake_device import npu_operators, timing
from ascendbench.fake_device.target import Target
from ascendbench.frontend.immediate import Immediate
from ascendbench.frontend.session import attached, load_front_end
from ascendbench.frontend.trial import require_working_front_end
from ascendbench.grading.verdicts import decided
from ascendbench.processes.forking import call_forked
from ascendbench.processes.server import Message, serve
from ascendbench.settings import Settings
from ascendbench.toolchain.installation import Toolchain


def _answer(request: Message) -> Message:
    # Its own temporary folder goes with its keeper.
    environment = request["environment"] | {"TMPDIR": os.environ["TMPDIR"]}
    os.environ.clear()
    os.environ.update(environment)
    settings = Settings(**request["settings"])
    toolchain = settings.toolchain_in_use()
    load_front_end("ascend", toolchain.packages, toolchain.release)
    require_working_front_end()
    check = functools.partial(_checked, request, settings, toolchain)
    return call_forked(check, seconds=settings.limits.check_seconds, kept=True).model_dump()


def _checked(request: Message, settings: Settings, toolchain: Toolchain) -> CheckResult:
    os.chdir(request["folder"])
    sys.path[:] = [*request["path"], *sys.path]
    target = Target.of_chip(settings.soc)
    # A module may ask about the card as it is imported.
    with attached(Immediate(), target):
        timing.install(target)
        npu_operators.install(lambda operator: operator)
        try:
            job = shipping.read(Path(request["job"]))
        except (Exception, SystemExit) as error:
            return _not_loaded(error, blank_result(request["name"], settings))
    return examined(job, settings, toolchain, request["threads"])


def _not_loaded(error: BaseException, result: CheckResult) -> CheckResult:
    """A card too would stop at a line of the user's, or at a name that its Triton lacks."""
    finding = host_finding(error)
    is_lacking = isinstance(error, ImportError | AttributeError) and "'triton" in str(error)
    if not (is_lacking or finding.file):
        raise HarnessFault(
            f"The function cannot be loaded by the process that checks it: {error!r}. "
            "Run the test with `tab exec -m pytest`, which needs no such process."
        )
    result.findings.append(Places().resolved(finding))
    result.runtime_status = "error"
    return decided(result)


if __name__ == "__main__":
    serve(_answer)
