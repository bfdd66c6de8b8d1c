"""Confines itself, and then becomes one of Huawei's tools. It writes only to its working folder.

python -m ascendbench.integrity.confined_tool forks|alone READABLE:READABLE TOOL ARGUMENT...
"""

from __future__ import annotations

import os
import signal
import sys
from pathlib import Path

from ascendbench import paths
from ascendbench.integrity import file_access, system_calls
from ascendbench.processes.keeper import CANNOT_START


def main(forking: str, readable: str, *command: str) -> None:
    folder = Path.cwd()
    try:
        grants = file_access.plan_grants(folder, [Path(name) for name in readable.split(os.pathsep)], [])
        grants.may_execute = True
        # A later release's adapter is Python, and imports this package.
        grants.listable.append(paths.PACKAGE.parent)
        try:
            file_access.restrict_with_landlock(grants)
        except OSError:
            file_access.restrict_with_namespaces(grants)
        system_calls.restrict_system_calls(may_execute=True, may_fork=forking == "forks")
        os.chdir(folder)
        # Python ignores these, and a program would inherit that.
        for number in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(number, signal.SIG_DFL)
        os.execv(command[0], command)
    except OSError as error:
        print(f"Cannot run {command[0]} in the sandbox: {error}.", file=sys.stderr)
        sys.exit(CANNOT_START)


if __name__ == "__main__":
    main(*sys.argv[1:])
