"""A process that stays warm, and answers one line of JSON with another. Both of its ends are here."""

from __future__ import annotations

import json
import os
import sys
import tempfile
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from subprocess import PIPE
from typing import Any, NoReturn

from ascendbench.errors import HarnessFault, TabError
from ascendbench.processes.programs import Command, Program

Message = dict[str, Any]


class ServerStopped(HarnessFault):
    """It ended before it answered."""


class Server:
    """It starts when first needed, and again after it has stopped. One caller may use it at a time."""

    def __init__(
        self, name: str, command: Command, environment: Mapping[str, str], folder: str | None = None
    ) -> None:
        self._name, self._command = name, command
        self._options: dict[str, Any] = {"env": environment, "cwd": folder, "text": True}
        self._program: Program | None = None

    def start(self) -> Program:
        """It returns at once, so that the server can do its imports while the caller does its own."""
        if self._program is None or not self._program.is_running():
            self.close()
            self._log = tempfile.TemporaryFile()  # noqa: SIM115 (closed with the process)
            self._program = Program(self._command, stdin=PIPE, stdout=PIPE, stderr=self._log, **self._options)
        return self._program

    def scratch(self) -> Path:
        """A folder that lasts as long as the server, however the caller ends."""
        return Path(self._exchange(None)["scratch"])

    def ask(self, request: Message) -> Message:
        """A TabError in the server is raised here."""
        reply = self._exchange(request)
        if "error" in reply:
            raise (HarnessFault if reply["is_fault"] else TabError)(reply["error"])
        return reply["answer"]

    def _exchange(self, request: Message | None) -> Message:
        program = self.start()
        assert program.stdin and program.stdout
        try:
            print(json.dumps(request), file=program.stdin, flush=True)
            return json.loads(program.stdout.readline())
        except (OSError, ValueError):
            self._log.seek(0)
            last_words = "".join(self._log.read().decode(errors="replace").strip().splitlines()[-1:])
            self.close()
            raise ServerStopped(f"The {self._name} stopped: {last_words or 'it gave no reason'}") from None
        except BaseException:
            # It may be half-way through, and its answer must not reach the next caller.
            self.close()
            raise

    def close(self) -> None:
        if program := self._program:
            self._program = None
            program.end()
            for stream in filter(None, (program.stdin, program.stdout, self._log)):
                with suppress(OSError):
                    stream.close()


def serve(answer: Callable[[Message], Message]) -> NoReturn:
    scratch = Path(tempfile.gettempdir())
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    # Unbuffered, so that a crash's traceback is the last that the server says.
    sys.stdout = sys.stderr
    for line in sys.stdin:
        # A cleaner of temporary files may have taken it while the server was idle.
        scratch.mkdir(mode=0o700, parents=True, exist_ok=True)
        request = json.loads(line)
        reply: Message
        try:
            reply = {"scratch": str(scratch)} if request is None else {"answer": answer(request)}
        except TabError as error:
            reply = {"error": str(error), "is_fault": isinstance(error, HarnessFault)}
        print(json.dumps(reply), file=replies, flush=True)
    # Tearing torch down takes longer than most requests.
    os._exit(0)
