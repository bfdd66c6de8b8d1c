"""`ascendbench.check`."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch

from ascendbench.checking import running, triton_objects
from ascendbench.checking.calls import Arguments, Function, name_of, spread
from ascendbench.checking.cases import Job
from ascendbench.checking.examining import blank_result
from ascendbench.checking.expectation import Expectation
from ascendbench.checking.judging import Tolerance
from ascendbench.checking.result import CheckResult
from ascendbench.common.textfiles import read_yaml
from ascendbench.errors import HarnessFault, OutOfReach, TabError
from ascendbench.grading.assembly import note_fault
from ascendbench.grading.pool import Config, settings_from
from ascendbench.scripts.report import ScriptSettings
from ascendbench.settings import Settings
from ascendbench.store import eviction
from ascendbench.tolerance_classes import tolerances


def check(
    function: Function,
    reference: Function,
    inputs: Any,
    *more_inputs: Any,
    tolerance: str | Mapping[str, str] | None = None,
    narrowest: torch.dtype | None = None,
    soc: str | None = None,
    release: str | None = None,
    config: Config = None,
) -> CheckResult:
    """Check `function`, which launches Triton kernels, against `reference`, as a grade checks a port.

    `inputs` is a dict, a tuple, a list or one tensor, and each of `more_inputs` is a further case. Both
    functions get their own copies: as several arguments if they take them so, and otherwise as one. What
    they return is compared, and so is what they change in place.

    `tolerance` is a class of `config/tolerances.yaml`, or a mapping from outputs to classes. By default it
    follows the kernels: `dot`, `reduction` or `elementwise`. `narrowest` is the dtype of an intermediate
    that is coarser than the output. `soc`, `release` and `config` are as for `grade`.

    Whatever `function` does, there is a result, which is true only for a pass. An exception in `reference`
    is raised as it is. TabError is for the caller's own mistakes.
    """
    _require_functions(function, reference)
    script = running.attached_script()
    settings = _settings(config, soc, release, script)
    allowed = _tolerance(tolerance, narrowest)
    cases = [Arguments.of(case, function) for case in (inputs, *more_inputs)]
    for arguments in cases:
        spread(function, arguments.inputs)
    job = Job(function, [(arguments, Expectation.of(reference, arguments)) for arguments in cases], allowed)
    try:
        result = _run(job, settings, script)
    except HarnessFault as fault:
        if script and isinstance(fault, OutOfReach):
            raise
        result = blank_result(name_of(function), settings)
        note_fault(result, fault)
    eviction.trim(settings.cache_mib)
    for printed in result.printed:
        print(printed.text, end="")
    return result


def _run(job: Job, settings: Settings, script: ScriptSettings | None) -> CheckResult:
    toolchain = settings.toolchain_in_use()
    loaded = script.toolchain if script else None
    if loaded and loaded.release == toolchain.release and toolchain.own in (None, loaded.own):
        return running.in_fork(job, settings, loaded)
    return running.in_worker(job, settings, toolchain)


def _require_functions(function: Function, reference: Function) -> None:
    for role, item in (("function", function), ("reference", reference)):
        if triton_objects.is_tritons(item) and hasattr(item, "fn"):
            name = name_of(triton_objects.python_function(item))
            raise TabError(f"{name} is a kernel. Give the function that launches it, or {name}[grid].")
        if not callable(item):
            raise TabError(f"The {role} must be callable, and not {type(item).__name__}.")


def _tolerance(classes: str | Mapping[str, str] | None, narrowest: torch.dtype | None) -> Tolerance:
    if classes is not None:
        for name in classes.values() if isinstance(classes, Mapping) else [classes]:
            tolerances().named(str(name))
    if not (narrowest is None or (isinstance(narrowest, torch.dtype) and narrowest.is_floating_point)):
        raise TabError(f"`narrowest` must be a floating-point dtype of torch's, and not {narrowest!r}.")
    return Tolerance(classes, narrowest)


def _settings(
    config: Config, soc: str | None, release: str | None, script: ScriptSettings | None
) -> Settings:
    """Under `tab exec`, its chip and its release are the defaults."""
    settings = settings_from(config, soc, release)
    if not (script and script.toolchain):
        return settings
    configured = config if isinstance(config, Mapping | None) else read_yaml(Path(config))
    if not (soc or "soc" in (configured or {})):
        settings.soc = script.target.soc
    if not (release or "release" in (configured or {}) or settings.toolchain.path):
        settings.release = script.toolchain.release
    return settings
