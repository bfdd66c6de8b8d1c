"""The inside of the sandbox: what a forked child does to itself before it runs a stranger's code."""

from __future__ import annotations

import faulthandler
import functools
import gc
import os
import signal
import sys
import tempfile
from pathlib import Path
from typing import Literal

from ascendbench.common.models import Model
from ascendbench.errors import HarnessFault
from ascendbench.integrity import file_access, system_calls
from ascendbench.integrity.limits import Limits, set_resource_limits
from ascendbench.processes import linux
from ascendbench.processes.forking import call_forked

Level = Literal["full", "partial", "none"]
Mechanism = Literal["landlock", "namespaces", "seccomp"]


class Isolation(Model):
    """What this machine offers. `missing` says, for each mechanism that was tried in vain, why it failed."""

    mechanisms: list[Mechanism]
    missing: dict[Mechanism, str] = {}

    @property
    def level(self) -> Level:
        """Full when both files and system calls are restricted. The limits hold at every level."""
        if "seccomp" in self.mechanisms and {"landlock", "namespaces"} & set(self.mechanisms):
            return "full"
        return "partial" if self.mechanisms else "none"

    def __str__(self) -> str:
        notes = [*self.mechanisms, *(f"no {name}: {reason}" for name, reason in self.missing.items())]
        return f"{self.level} ({'; '.join(notes)})"


@functools.cache
def probe() -> Isolation:
    """Try each mechanism in a child: a kernel's version says little inside a container."""
    found = Isolation(mechanisms=[])

    def works(mechanism: Mechanism) -> bool:
        with tempfile.TemporaryDirectory() as scratch:
            grants = file_access.plan_grants(Path(scratch).resolve(), [], [])
            try:
                call_forked(lambda: _restrict([mechanism], grants), seconds=60)
            except (OSError, HarnessFault) as error:
                found.missing[mechanism] = str(error)
                return False
        found.mechanisms.append(mechanism)
        return True

    if not works("landlock"):
        works("namespaces")
    works("seccomp")
    return found


def redirect_streams(output: int, keep: int) -> None:
    """Leave an empty stdin, `output` as stdout and stderr, `keep`, and no other descriptor."""
    # A collected file object would close its old number, which by then belongs to another file.
    gc.freeze()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(output, 1)
    os.dup2(output, 2)
    for descriptor in map(int, os.listdir("/proc/self/fd")):
        if descriptor > 2 and descriptor != keep:
            os.closerange(descriptor, descriptor + 1)
    sys.stdin = os.fdopen(0, closefd=False)
    sys.stdout = sys.stderr = os.fdopen(1, "w", 1, "utf-8", "backslashreplace", closefd=False)


def confine(isolation: Isolation, grants: file_access.Grants, limits: Limits) -> None:
    """Apply every mechanism of `isolation` or raise, so that the level on record is the level in force."""
    os.setsid()
    signal.set_wakeup_fd(-1)
    for number in signal.valid_signals():
        if callable(signal.getsignal(number)) or number == signal.SIGXFSZ:
            signal.signal(number, signal.SIG_DFL)
    faulthandler.enable(2, all_threads=False)

    home = str(grants.scratch)
    linux.erase_environment()
    os.environ.update(HOME=home, TMPDIR=home, PATH=os.defpath, LANG="C.UTF-8", OMP_NUM_THREADS="1")
    tempfile.tempdir = None
    sys.dont_write_bytecode = True

    set_resource_limits(limits)
    _restrict(isolation.mechanisms, grants)
    os.chdir(home)


def _restrict(mechanisms: list[Mechanism], grants: file_access.Grants) -> None:
    if "landlock" in mechanisms:
        file_access.restrict_with_landlock(grants)
    elif "namespaces" in mechanisms:
        file_access.restrict_with_namespaces(grants)
    else:
        linux.drop_privileges()
    if "seccomp" in mechanisms:
        system_calls.restrict_system_calls()
