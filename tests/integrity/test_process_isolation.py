"""Every guard is tried against files, loopback sockets and processes that the test itself made."""

import ctypes
import fcntl
import mmap
import os
import resource
import signal
import socket
import sys
import tempfile
import threading
import time
from pathlib import Path

import psutil
import pytest

from ascendbench import paths
from ascendbench.errors import HarnessFault, TabError
from ascendbench.integrity import confinement, process_isolation
from ascendbench.integrity.process_isolation import (
    ChildCrash,
    ChildTimeout,
    Isolation,
    Limits,
    call_forked,
    probe,
    run_isolated,
)
from ascendbench.schemas.findings import Finding, FindingError

NOBODY = 65534


@pytest.fixture
def scratch(tmp_path):
    return tmp_path / "草稿 folder"


def use(monkeypatch, *mechanisms):
    monkeypatch.setattr(process_isolation, "probe", lambda: Isolation(mechanisms=list(mechanisms)))


@pytest.fixture(params=["landlock", "namespaces"])
def full(request, monkeypatch, scratch):
    use(monkeypatch, request.param, "seccomp")
    try:
        run_isolated(lambda: None, scratch=scratch)
    except HarnessFault as fault:
        if request.param in probe().mechanisms and probe().level == "full":
            raise
        pytest.skip(f"this kernel does not offer {request.param} with seccomp: {fault}")


def refuse(*attempts):
    for number, attempt in enumerate(attempts):
        try:
            attempt()
        except (OSError, ValueError):
            continue
        raise AssertionError(f"attempt {number} succeeded")


def passes(work, **options):
    outcome = run_isolated(work, **options)
    assert outcome.status == "ok", outcome.output
    return outcome


def eventually(condition):
    deadline = time.monotonic() + 20
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.01)
    return condition()


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_honest_work_imports_starts_threads_and_writes_files(full, scratch):
    def work():
        import sqlite3  # noqa: F401 (it loads a shared library)

        thread = threading.Thread(target=Path("trace.json").write_text, args=["{}"])
        thread.start()
        thread.join()
        assert Path.cwd() == Path.home() == Path(tempfile.gettempdir()) == scratch
        print("完成\x1b[2J")

    outcome = passes(work, scratch=scratch, require_full=True)
    assert (outcome.isolation, outcome.output) == ("full", "完成 [2J\n")
    assert (scratch / "trace.json").read_text() == "{}"


def test_hidden_paths_stay_unreadable_inside_a_readable_folder(full, scratch, tmp_path, monkeypatch):
    site = tmp_path / "site"
    names = ["library.py", "bench/code.py", "bench/tasks/oracle.py", "bench/secret", "../outside"]
    library, code, oracle, secret, outside = files = [site / name for name in names]
    for file in files:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("text")
    (site / "link").symlink_to(oracle.parent)
    monkeypatch.setattr(paths, "TASKS", oracle.parent)

    def work():
        assert library.read_text() == code.read_text() == "text"
        assert "library.py" in os.listdir(site)
        refuse(oracle.read_text, secret.read_text, outside.read_text, (site / "link/oracle.py").read_text)

    passes(work, scratch=scratch, readable=[site], hidden=[secret])


def test_a_readable_file_cannot_be_changed(full, scratch, tmp_path):
    file = tmp_path / "solution.py"
    file.write_text("text")
    before = file.stat()

    def work():
        os.chmod(file, 0)
        refuse(
            lambda: file.write_text("changed"),
            lambda: os.truncate(file, 0),
            lambda: os.utime(file, (0, 0)),
            lambda: os.open(file, os.O_RDONLY | os.O_TRUNC),
            lambda: os.link(file, "hard"),
            lambda: os.symlink(file, "soft"),
            file.unlink,
            file.with_name("new").touch,
        )

    passes(work, scratch=scratch, readable=[file])
    after = file.stat()
    assert (after.st_mode, after.st_mtime, file.read_text()) == (before.st_mode, before.st_mtime, "text")


def test_the_caller_is_out_of_reach(full, scratch):
    caller = os.getpid()

    def work():
        refuse(
            *(
                lambda name=name: os.open(f"/proc/{caller}/{name}", os.O_RDONLY)
                for name in ("environ", "mem")
            ),
            lambda: os.kill(caller, 0),
            lambda: fcntl.fcntl(1, fcntl.F_SETOWN, caller),
            lambda: resource.prlimit(caller, resource.RLIMIT_CORE),
            lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (-1, -1)),
            os.fork,
        )

    passes(work, scratch=scratch)


@pytest.mark.parametrize("kind", [socket.SOCK_STREAM, socket.SOCK_DGRAM])
@pytest.mark.parametrize("family", [socket.AF_INET, socket.AF_UNIX])
def test_there_is_no_network(full, scratch, family, kind):
    with socket.socket(family, kind) as server:
        server.bind(("127.0.0.1", 0) if family == socket.AF_INET else "")
        if kind == socket.SOCK_STREAM:
            server.listen()
        address = server.getsockname()

        def connect():
            with socket.socket(family, kind) as client:
                client.connect(address)

        connect()
        passes(lambda: refuse(connect), scratch=scratch)


def test_nothing_is_inherited_even_with_no_isolation(scratch, tmp_path, monkeypatch):
    use(monkeypatch)
    monkeypatch.setenv("TAB_SECRET", "word")

    def work():
        assert set(os.environ) == {"HOME", "TMPDIR", "PATH", "LANG", "OMP_NUM_THREADS"}
        assert sys.stdin.read() == ""
        refuse(lambda: os.fstat(inherited.fileno()))
        assert not Path("/proc/self/environ").read_bytes().strip(b"\0")

    with (tmp_path / "log").open("w") as inherited:
        assert passes(work, scratch=scratch).isolation == "none"


@pytest.mark.skipif(os.geteuid() != 0, reason="the other tests already run as an ordinary user")
def test_an_ordinary_user_is_confined_too(full):
    def as_nobody():
        os.setgid(NOBODY)
        os.setuid(NOBODY)
        ctypes.CDLL(None).prctl(4, 1)  # PR_SET_DUMPABLE, which a login would have.
        own = Path(folder, "own")
        own.write_text("text")
        return run_isolated(lambda: refuse(own.read_text), scratch=Path(folder, "scratch"))

    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        os.chown(folder, NOBODY, NOBODY)
        outcome = call_forked(as_nobody, seconds=30)
    assert (outcome.status, outcome.isolation) == ("ok", "full"), outcome.output


def forever(step):
    while True:
        step()


def hog():
    kept = []
    forever(lambda: kept.append(b"x" * (1 << 20)) or time.sleep(0.001))


def hog_after_the_main_thread_ends():
    threading.Thread(target=hog).start()
    ctypes.CDLL(None).syscall({"x86_64": 60, "aarch64": 93}[os.uname().machine], 0)


def fill_deleted_files():
    for number in range(8):
        os.write(os.open(str(number), os.O_WRONLY | os.O_CREAT), bytes(1 << 20))
        os.unlink(str(number))
    time.sleep(30)


def nest_folders():
    for _ in range(1500):
        os.mkdir("a")
        os.chdir("a")


ENDINGS = {
    "exception": (lambda: 1 / 0, "raised", "ZeroDivisionError: division by zero"),
    "exit": (lambda: sys.exit(0), "exited", "status 0"),
    "segfault": (lambda: ctypes.string_at(0), "crashed", "signal 11"),
    "abort": (os.abort, "crashed", "signal 6"),
    "hog": (hog, "memory", "64 MiB"),
    "hog in a thread": (hog_after_the_main_thread_ends, "memory", "64 MiB"),
    "one huge allocation": (lambda: bytearray(1 << 45), "memory", "out of memory"),
    "flood": (lambda: forever(lambda: print("x" * 999)), "output_limit", "256 KiB"),
    "threads": (
        lambda: forever(lambda: threading.Thread(target=time.sleep, args=[30]).start() or time.sleep(0.002)),
        "process_limit",
        "8 threads",
    ),
    "big file": (lambda: Path("a").write_bytes(bytes(3 << 20)), "disk_limit", "2 MiB"),
    "many bytes": (
        lambda: [Path(name).write_bytes(bytes(1 << 20)) for name in "abcdef"],
        "disk_limit",
        "4 MiB",
    ),
    "many files": (lambda: [Path(str(n)).touch() for n in range(200)], "disk_limit", "100 files"),
    "deleted files": (fill_deleted_files, "disk_limit", "4 MiB"),
    "deep folders": (nest_folders, "disk_limit", "deep"),
}


@pytest.mark.parametrize(("work", "status", "words"), ENDINGS.values(), ids=ENDINGS)
def test_each_ending_is_named(scratch, work, status, words):
    limits = Limits(
        seconds=20, memory_mib=64, threads=8, file_mib=2, scratch_mib=4, scratch_files=100, output_kib=256
    )
    outcome = run_isolated(work, scratch=scratch, limits=limits)
    assert outcome.status == status, outcome
    assert words in outcome.detail
    assert len(outcome.output) <= limits.kept_output_kib << 10
    assert not os.listdir(scratch)


def test_an_endless_loop_times_out_though_it_ignores_signals_and_closes_its_output(scratch):
    def work():
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        os.closerange(0, 3)
        forever(int)

    assert run_isolated(work, scratch=scratch, limits=Limits(seconds=0.2)).status == "timeout"


def test_untouched_memory_is_free(scratch):
    def work():
        with mmap.mmap(-1, 1 << 30, flags=mmap.MAP_PRIVATE):
            time.sleep(0.1)

    passes(work, scratch=scratch, limits=Limits(memory_mib=32))


def test_without_seccomp_a_daemon_and_a_link_do_not_survive(scratch, monkeypatch):
    use(monkeypatch)

    def work():
        if (daemon := os.fork()) == 0:
            os.setsid()
            time.sleep(30)
            os._exit(0)
        print(daemon)
        os.symlink("elsewhere", "trace.json")

    outcome = run_isolated(work, scratch=scratch)
    assert is_gone(int(outcome.output))
    assert (outcome.status, os.listdir(scratch)) == ("disk_limit", [])


@pytest.mark.parametrize("runner", ["isolated", "forked"])
def test_the_child_dies_with_its_caller(scratch, runner):
    scratch.mkdir()
    note = scratch / "pid"

    def work():
        note.write_text(str(os.getpid()))
        time.sleep(60)

    if (caller := os.fork()) == 0:
        try:
            run_isolated(work, scratch=scratch) if runner == "isolated" else call_forked(work, seconds=60)
        finally:
            os._exit(0)
    started = eventually(lambda: note.exists() and note.read_text())
    os.kill(caller, signal.SIGKILL)
    os.waitpid(caller, 0)
    assert eventually(lambda: is_gone(int(started)))


def test_full_isolation_can_be_demanded(scratch, monkeypatch):
    use(monkeypatch, "seccomp")
    with pytest.raises(HarnessFault, match="is partial"):
        run_isolated(lambda: None, scratch=scratch, require_full=True)


def test_a_failed_set_up_is_our_fault_and_runs_nothing(scratch, monkeypatch):
    use(monkeypatch, "seccomp")
    monkeypatch.setattr(confinement.system_calls, "restrict_system_calls", lambda: os.close(999))
    with pytest.raises(HarnessFault, match="Cannot set up the sandbox"):
        run_isolated(Path("ran").touch, scratch=scratch)
    assert not os.listdir(scratch)


def test_the_probe_says_why_a_mechanism_is_missing(monkeypatch):
    monkeypatch.setattr(confinement.file_access, "restrict_with_landlock", lambda _: os.close(999))
    found = probe.__wrapped__()
    assert "landlock" not in found.mechanisms
    assert "no landlock: [Errno 9]" in str(found)


def throw(error):
    raise error


def test_call_forked_returns_and_raises():
    assert call_forked(lambda: bytes(1 << 20), seconds=20) == bytes(1 << 20)
    with pytest.raises(TabError, match="bad input"):
        call_forked(lambda: throw(TabError("bad input")), seconds=20)
    with pytest.raises(FindingError) as caught:
        call_forked(lambda: throw(FindingError(Finding(kind="k", message="m"))), seconds=20)
    assert caught.value.finding.kind == "k"
    with pytest.raises(RuntimeError, match="ValueError"):
        call_forked(lambda: throw(ValueError(threading.Lock())), seconds=20)


def test_call_forked_tells_a_time_out_from_a_crash():
    with pytest.raises(ChildTimeout):
        call_forked(lambda: time.sleep(30), seconds=0.1)
    with pytest.raises(ChildCrash, match="status 3"):
        call_forked(lambda: os._exit(3), seconds=20)
