"""What a run that was stopped leaves behind."""

import time
from contextlib import suppress

import psutil


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def survivors(processes, seconds=10):
    """Those of the test's own processes that do not end soon. They are killed here."""
    deadline = time.monotonic() + seconds
    while (alive := list(filter(is_alive, processes))) and time.monotonic() < deadline:
        time.sleep(0.02)
    for process in alive:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    return alive


def below(process, name):
    """Its descendants that run the program of this name."""
    found = []
    for child in process.children(recursive=True):
        with suppress(psutil.Error):
            if child.exe().endswith(name):
                found.append(child)
    return found
