"""A keeper stands between a caller and its work, and cleans up after both.

When the work ends, the caller sends SIGTERM, or the caller dies in any way, the keeper kills every process
below it and removes their temporary folder. It has a session of its own, so a signal to the caller's group
spares it. It needs only the standard library, so that it starts quickly.
"""

from __future__ import annotations

import os
import resource
import signal
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from ascendbench import errors
from ascendbench.processes import linux
from ascendbench.processes.ending import end, end_descendants, ends_within, has_ended
from ascendbench.processes.scratch import empty_folder

# As a shell reports a program that it cannot run.
CANNOT_START = 127
_REQUESTS = {signal.SIGTERM, signal.SIGINT, signal.SIGHUP}
_POLL_SECONDS = 0.05
_MAIN = "import sys; sys.path.append(sys.argv.pop(1)); from ascendbench.processes.keeper import main; main()"


def command_prefix(grace: float) -> list[str]:
    """What goes before a program's command line to run it under a keeper."""
    library = Path(errors.__file__).parent.parent
    return [sys.executable, "-I", "-S", "-c", _MAIN, str(library), str(os.getpid()), str(grace)]


def become_kept(caller: int, grace: float = 0) -> None:
    """Fork, and return in the child. This process stays as its keeper, and exits as the child does.

    On SIGTERM, the work first gets a Ctrl-C and `grace` seconds to end by itself.
    """
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGCHLD, *_REQUESTS})
    linux.adopt_orphans()
    keeper = os.getpid()
    folder = Path(tempfile.mkdtemp(prefix="tab-"))
    if (child := os.fork()) == 0:
        os.setsid()
        linux.die_with(keeper, signal.SIGKILL)
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        os.environ["TMPDIR"] = tempfile.tempdir = str(folder)
        return
    try:
        _watch(child, caller, grace)
    finally:
        code = end(child).code
        end_descendants()
        with suppress(OSError):
            empty_folder(folder)
            folder.rmdir()
        _exit_as(code)


def _watch(child: int, caller: int, grace: float) -> None:
    # The kernel's notice of a parent's death comes when the starting thread ends, which a pool's threads do.
    while not has_ended(child) and os.getppid() == caller:
        request = signal.sigtimedwait({signal.SIGCHLD, *_REQUESTS}, _POLL_SECONDS)
        if request and request.si_signo in _REQUESTS:
            if grace:
                with suppress(ProcessLookupError):
                    os.killpg(child, signal.SIGINT)
                ends_within(child, grace)
            return


def _exit_as(code: int) -> NoReturn:
    if code < 0:
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with suppress(OSError):  # SIGKILL has no handler to reset.
            signal.signal(-code, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [-code])
        os.kill(os.getpid(), -code)
    os._exit(abs(code))


def main() -> NoReturn:
    caller, grace, *command = sys.argv[1:]
    try:
        become_kept(int(caller), float(grace))
        # Python ignores the first two, and a job in the background inherits an ignored SIGINT.
        for number in (signal.SIGPIPE, signal.SIGXFSZ, signal.SIGINT):
            signal.signal(number, signal.SIG_DFL)
        os.execvp(command[0], command)
    except OSError as error:
        print(f"Cannot start {command[0]}: {error.strerror}.", file=sys.stderr, flush=True)
        os._exit(CANNOT_START)
