"""Stand-ins for installations of the later releases, none of which installs here.

Each is links to a Triton that does, with files of our own from `releases/stand_ins` over them. They differ
from it in what our adapters touch, as the source of that release does.
"""

import os
import shutil
from pathlib import Path

from caches import installed_toolchain

from ascendbench.frontend.adapters.choice import packages_folder

OWN_FILES = Path(__file__).parent / "releases/stand_ins"
VERSIONS = {"3.2.1": "3.2.1", "3.2.2": "3.2.2", "3.6": "3.6.0.post2"}


def describe(folder, version):
    info = folder / "triton_ascend-0.dist-info"
    info.mkdir(parents=True, exist_ok=True)
    (info / "METADATA").write_text(f"Name: triton-ascend\nVersion: {version}\n")
    return info


def install(folder, release):
    """Into a folder of packages, which it returns."""
    pinned, package = installed_toolchain().folder, folder / "triton"
    info = describe(folder, VERSIONS[release])
    base = packages_folder() if release == "3.6" else pinned
    shutil.copytree(
        base / "triton", package, copy_function=os.symlink, ignore=shutil.ignore_patterns("__pycache__")
    )
    for layer in ("common", release[:3]):
        shutil.copytree(OWN_FILES / layer, package, dirs_exist_ok=True)
    if release == "3.6":
        (info / "entry_points.txt").write_text("[triton.backends]\nascend = triton.backends.ascend\n")
        (package / "backends/ascend/adapter").symlink_to(installed_toolchain().adapter)
    else:
        start = (package / "__init__.py").read_text()
        (package / "__init__.py").unlink()
        (package / "__init__.py").write_text(f"{start}\nimport triton.later\n")
        (package / "tools/get_ascend_devices.py").touch()
        (folder / "pybind11").symlink_to(pinned / "pybind11")
    if release == "3.2.2":
        (package / "backends/ascend/runtime/ubtuner.py").touch()
    return folder
