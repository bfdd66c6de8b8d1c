"""A seccomp filter that admits what Python, torch and Triton's front end need, and nothing else.

There are no sockets, no new processes, no links and no way to signal or inspect another process.
"""

from __future__ import annotations

import ctypes
import errno
import os
import platform
import struct
import sys
from collections.abc import Mapping

from ascendbench.processes import linux

# Each call's number on x86-64, and on AArch64 if it exists there.
_MACHINES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}
# ruff: noqa: C408
# fmt: off
_ALLOWED = dict(
    # Files. Which ones is decided in file_access.
    read=(0, 63), write=(1, 64), readv=(19, 65), writev=(20, 66), pread64=(17, 67), pwrite64=(18, 68),
    close=(3, 57), lseek=(8, 62), stat=(4, None), fstat=(5, 80), lstat=(6, None), newfstatat=(262, 79),
    statx=(332, 291), statfs=(137, 43), fstatfs=(138, 44), access=(21, None), faccessat=(269, 48),
    faccessat2=(439, 439), getdents64=(217, 61), readlink=(89, None), readlinkat=(267, 78), getcwd=(79, 17),
    chdir=(80, 49), fchdir=(81, 50), mkdir=(83, None), mkdirat=(258, 34), rmdir=(84, None),
    unlink=(87, None), unlinkat=(263, 35), rename=(82, None), renameat=(264, 38), renameat2=(316, 276),
    ftruncate=(77, 46), fsync=(74, 82), fdatasync=(75, 83), flock=(73, 32), umask=(95, 166), dup=(32, 23),
    dup2=(33, None), dup3=(292, 24), pipe=(22, None), pipe2=(293, 59), poll=(7, None), ppoll=(271, 73),
    select=(23, None), pselect6=(270, 72),
    # Memory.
    brk=(12, 214), mmap=(9, 222), munmap=(11, 215), mremap=(25, 216), mprotect=(10, 226), madvise=(28, 233),
    msync=(26, 227),
    # Threads and signal handlers.
    futex=(202, 98), set_robust_list=(273, 99), set_tid_address=(218, 96), rseq=(334, 293),
    membarrier=(324, 283), sched_yield=(24, 124), sched_getaffinity=(204, 123), getcpu=(309, 168),
    exit=(60, 93), exit_group=(231, 94), rt_sigaction=(13, 134), rt_sigprocmask=(14, 135),
    rt_sigreturn=(15, 139), sigaltstack=(131, 132), restart_syscall=(219, 128),
    # Clocks, and facts about the process itself.
    clock_gettime=(228, 113), clock_getres=(229, 114), clock_nanosleep=(230, 115), nanosleep=(35, 101),
    gettimeofday=(96, 169), times=(100, 153), getrusage=(98, 165), getrlimit=(97, 163),
    getrandom=(318, 278), getpid=(39, 172), gettid=(186, 178), getppid=(110, 173), getuid=(102, 174),
    geteuid=(107, 175), getgid=(104, 176), getegid=(108, 177), uname=(63, 160), sysinfo=(99, 179),
)
# Landlock does not guard modes, yet libraries set them on files they write. These do nothing.
_IGNORED = dict(
    chmod=(90, None), fchmod=(91, 52), fchmodat=(268, 53),
)
# For a tool, which starts as Python and becomes another program.
_EXECUTING = dict(
    execve=(59, 221), arch_prctl=(158, None),
)
# For one that starts helpers. They inherit the filter, and cannot leave its process group.
_FORKING = dict(
    clone=(56, 220), fork=(57, None), vfork=(58, None), wait4=(61, 260), waitid=(247, 95),
    getpgrp=(111, None), getpgid=(121, 155),
)
_CHECKED = dict(
    open=(2, None), openat=(257, 56), clone=(56, 220), kill=(62, 129), tgkill=(234, 131),
    prlimit64=(302, 261), prctl=(157, 167), fcntl=(72, 25), ioctl=(16, 29),
)
# fmt: on

_LOAD, _AND, _JUMP_IF_EQUAL, _RETURN = 0x20, 0x54, 0x15, 0x06
_NUMBER_OFFSET, _MACHINE_OFFSET, _ARGUMENTS_OFFSET = 0, 4, 16
_ALLOW, _FAIL_WITH = 0x7FFF0000, 0x00050000
_PR_SET_SECCOMP, _MODE_FILTER = 22, 2
_CLONE_THREAD, _WHOLE = 0x10000, 0xFFFFFFFF


def _argument_rules() -> dict[str, tuple[int, int, list[int]]]:
    """For each checked call: an argument's position, a mask, and the masked values that it may have."""
    # Before Linux 6.2, Landlock lets a file that is opened for reading be truncated.
    modes = [os.O_RDONLY, os.O_WRONLY, os.O_RDWR, os.O_WRONLY | os.O_TRUNC, os.O_RDWR | os.O_TRUNC]
    return {
        "open": (1, os.O_ACCMODE | os.O_TRUNC, modes),
        "openat": (2, os.O_ACCMODE | os.O_TRUNC, modes),
        "clone": (0, _CLONE_THREAD, [_CLONE_THREAD]),
        "kill": (0, _WHOLE, [os.getpid()]),
        "tgkill": (0, _WHOLE, [os.getpid()]),
        "prlimit64": (0, _WHOLE, [0]),
        # A thread's name.
        "prctl": (0, _WHOLE, [15, 16]),
        # Duplicates, flags and locks. F_SETOWN would send signals to any process.
        "fcntl": (1, _WHOLE, [*range(8), 1030]),
        # TCGETS, TIOCGWINSZ, FIONREAD, FIONBIO, FIONCLEX and FIOCLEX.
        "ioctl": (1, _WHOLE, [0x5401, 0x5413, 0x541B, 0x5421, 0x5450, 0x5451]),
    }


def restrict_system_calls(*, may_execute: bool = False, may_fork: bool = False) -> None:
    """Needs `linux.drop_privileges` first, and a process with one thread."""
    if platform.machine() not in _MACHINES or sys.maxsize < 1 << 32:
        raise OSError(errno.ENOSYS, f"no table of system calls for {platform.machine()}")
    allowed = _ALLOWED | (_EXECUTING if may_execute else {}) | (_FORKING if may_fork else {})
    program = _program(allowed, *_MACHINES[platform.machine()])
    code = ctypes.create_string_buffer(b"".join(program))
    header = struct.pack("HP", len(program), ctypes.addressof(code))
    linux.call("prctl", _PR_SET_SECCOMP, _MODE_FILTER, header, 0, 0)


def _step(operation: int, operand: int, skip_if_true: int = 0, skip_if_false: int = 0) -> bytes:
    return struct.pack("HBBI", operation, skip_if_true, skip_if_false, operand)


def _when(value: int, steps: list[bytes]) -> list[bytes]:
    return [_step(_JUMP_IF_EQUAL, value, skip_if_false=len(steps)), *steps]


def _program(allowed: Mapping[str, tuple[int | None, ...]], column: int, machine: int) -> list[bytes]:
    allow, ignore = _step(_RETURN, _ALLOW), _step(_RETURN, _FAIL_WITH)
    refuse = _step(_RETURN, _FAIL_WITH | errno.EPERM)
    # The C library then falls back from newer calls: from clone3, whose flags no filter can read, to clone.
    absent = _step(_RETURN, _FAIL_WITH | errno.ENOSYS)

    actions = [(numbers[column], [allow]) for numbers in allowed.values()]
    actions += [(numbers[column], [ignore]) for numbers in _IGNORED.values()]
    for name, (position, mask, values) in _argument_rules().items():
        load = [_step(_LOAD, _ARGUMENTS_OFFSET + 8 * position), _step(_AND, mask)]
        tests = [step for value in values for step in _when(value, [allow])]
        actions.append((_CHECKED[name][column], [*load, *tests, refuse]))

    program = [_step(_LOAD, _MACHINE_OFFSET), _step(_JUMP_IF_EQUAL, machine, skip_if_true=1), absent]
    program.append(_step(_LOAD, _NUMBER_OFFSET))
    for number, steps in actions:
        if number is not None:
            program += _when(number, steps)
    return [*program, absent]
