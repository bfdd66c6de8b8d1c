"""Which files a sandboxed process may reach, and the two ways of holding it to them."""

from __future__ import annotations

import os
import re
import site
import struct
import sys
import sysconfig
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ascendbench import paths
from ascendbench.processes import linux

_SYSTEM_PATHS = (
    *("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/etc/ld.so.cache"),
    *("/proc/cpuinfo", "/proc/meminfo", "/sys/devices/system/cpu", "/dev/urandom", "/dev/zero"),
)
_NULL = Path(os.devnull)

# These system calls have the same numbers on every architecture.
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION = _PATH_BENEATH = 1
# How many rights over files each version of Landlock knows.
_RIGHTS_BY_VERSION = {1: 13, 2: 14, 3: 15, 4: 15}
_MOST_RIGHTS = 16
_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_DIR, _REMOVE_DIR, _REMOVE_FILE = (1 << bit for bit in range(6))
_MAKE_DIR, _MAKE_FILE, _REFER, _TRUNCATE = 1 << 7, 1 << 8, 1 << 13, 1 << 14
_CHANGE_FOLDER = _REMOVE_DIR | _REMOVE_FILE | _MAKE_DIR | _MAKE_FILE | _REFER

_NEW_MOUNT_NAMESPACE, _NEW_USER_NAMESPACE, _NEW_NETWORK_NAMESPACE = 0x20000, 0x10000000, 0x40000000
_MS_RDONLY, _MS_REMOUNT, _MS_BIND, _MS_REC = 1, 1 << 5, 1 << 12, 1 << 14
_MS_UNBINDABLE, _MS_PRIVATE = 1 << 17, 1 << 18


@dataclass
class Grants:
    scratch: Path
    readable: list[Path] = field(default_factory=list)
    # Folders that hold something hidden. Python lists a folder to import from it.
    listable: list[Path] = field(default_factory=list)
    # Whether what is readable may also be run.
    may_execute: bool = False


def plan_grants(scratch: Path, readable: Sequence[Path], hidden: Sequence[Path]) -> Grants:
    """Grant `readable` and the interpreter's files, less `hidden`. The deeper of two paths decides."""
    secrets = {path.resolve() for path in (*hidden, paths.TASKS, paths.CONFIG) if os.path.exists(path)}
    roots = [path for path in (*_interpreter_paths(), *readable) if os.path.exists(path)]
    pending = sorted({form for path in roots for form in (Path(os.path.abspath(path)), path.resolve())})
    around = {parent for secret in secrets for parent in secret.parents}
    grants = Grants(scratch)
    while pending:
        path = pending.pop()
        real = path.resolve()
        if real in around and real not in secrets:
            grants.listable.append(path)
            # A grant on a link would be a grant on its target, wherever that lies.
            pending += [entry for entry in path.iterdir() if not entry.is_symlink()]
        elif real not in secrets:
            grants.readable.append(path)
    return grants


def _interpreter_paths() -> list[Path]:
    # Not all of sys.path: it may hold the working folder, and so the results.
    folders = [sysconfig.get_path("stdlib"), *site.getsitepackages(), *_SYSTEM_PATHS]
    folders += [entry for entry in sys.path if entry.endswith(("site-packages", "dist-packages"))]
    return [*map(Path, folders), Path(sys.base_prefix, "lib"), paths.PACKAGE]


def restrict_with_landlock(grants: Grants) -> None:
    """Linux 5.13 and later. Each newer version of the interface also denies what it has learnt to deny."""
    version = linux.call("syscall", _CREATE_RULESET, None, 0, _ASK_VERSION)
    known_rights = (1 << _RIGHTS_BY_VERSION.get(version, _MOST_RIGHTS)) - 1
    tcp = 0b11 if version >= 4 else 0
    signals_and_abstract_sockets = 0b11 if version >= 6 else 0
    denied = struct.pack("QQQ", known_rights, tcp, signals_and_abstract_sockets)
    ruleset = linux.call("syscall", _CREATE_RULESET, denied, len(denied), 0)

    def allow(path: Path, rights: int) -> None:
        handle = os.open(path, os.O_PATH)
        rule = struct.pack("=Qi", rights & known_rights, handle)
        linux.call("syscall", _ADD_RULE, ruleset, _PATH_BENEATH, rule, 0)
        os.close(handle)

    reading = (_READ_FILE | _EXECUTE) if grants.may_execute else _READ_FILE
    for path in grants.readable:
        allow(path, (reading | _READ_DIR) if path.is_dir() else reading)
    for path in grants.listable:
        allow(path, _READ_DIR)
    allow(_NULL, _READ_FILE | _WRITE_FILE | _TRUNCATE)
    allow(grants.scratch, _READ_FILE | _WRITE_FILE | _TRUNCATE | _READ_DIR | _CHANGE_FOLDER)
    linux.drop_privileges()
    linux.call("syscall", _RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)


def restrict_with_namespaces(grants: Grants) -> None:
    """For kernels without Landlock: move into a root that holds the grants alone, with no network."""
    user, group = os.geteuid(), os.getegid()
    linux.call("unshare", _NEW_USER_NAMESPACE | _NEW_MOUNT_NAMESPACE | _NEW_NETWORK_NAMESPACE)
    Path("/proc/self/setgroups").write_text("deny")
    Path("/proc/self/uid_map").write_text(f"{user} {user} 1")
    Path("/proc/self/gid_map").write_text(f"{group} {group} 1")
    _mount(None, Path("/"), _MS_REC | _MS_PRIVATE)

    # The scratch folder is the one place that is sure to be ours, so the new root is built on top of it.
    root = grants.scratch
    scratch = os.open(root, os.O_PATH)
    linux.call("mount", b"tmpfs", bytes(root), b"tmpfs", 0, None)
    _mount(None, root, _MS_UNBINDABLE)
    granted = {*grants.readable, _NULL}
    for path in granted:
        if granted.isdisjoint(path.parents) and not path.is_relative_to(root):
            _bind(path, root / path.relative_to("/"), _MS_REC)
    inner_scratch = root / root.relative_to("/")
    _bind(Path(f"/proc/self/fd/{scratch}"), inner_scratch, 0)
    os.close(scratch)
    for point in _mount_points():
        if point.is_relative_to(root) and point != inner_scratch:
            # The kernel refuses a remount that would lift one of these.
            kept = os.statvfs(point).f_flag & (os.ST_NOSUID | os.ST_NODEV | os.ST_NOEXEC)
            _mount(None, point, _MS_REMOUNT | _MS_BIND | _MS_RDONLY | kept)
    os.chroot(root)
    os.chdir("/")
    linux.drop_privileges()


def _mount(source: Path | None, target: Path, flags: int) -> None:
    linux.call("mount", bytes(source) if source else None, bytes(target), None, flags, None)


def _bind(source: Path, target: Path, flags: int) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir():
        target.mkdir(exist_ok=True)
    else:
        target.touch()
    _mount(source, target, _MS_BIND | flags)


def _mount_points() -> list[Path]:
    escaped = [line.split()[4] for line in Path("/proc/self/mountinfo").read_bytes().splitlines()]
    plain = [re.sub(rb"\\([0-7]{3})", lambda code: bytes([int(code[1], 8)]), point) for point in escaped]
    return [Path(os.fsdecode(point)) for point in plain]
