import dataclasses
import json
import subprocess
import sys

import pytest
from caches import installed_toolchain

from ascendbench.chips import chip
from ascendbench.errors import TabError
from ascendbench.releases import release, releases
from ascendbench.settings import load_settings
from ascendbench.toolchain.flags import flags_for, unused_options

ATOMIC = "%0 = tt.atomic_rmw fadd"


@pytest.mark.parametrize(
    ("given", "name"),
    [("3.2.0", "3.2.0"), ("v3.2.1", "3.2.1"), ("3.2.2rc1", "3.2.2"), (3.6, "3.6"), ("3.6.0.post2", "3.6")],
)
def test_a_release_is_known_by_its_version(given, name):
    assert release(given).name == load_settings(overrides={"release": given}).release == name


@pytest.mark.parametrize("given", ["3.2", "3.2.10", "3.2.3", "3.6.1", "3.60", "latest", ""])
def test_an_unknown_release_is_refused_with_the_known_ones(given):
    with pytest.raises(TabError, match=r"Known: 3\.2\.0, 3\.2\.1, 3\.2\.2, 3\.6\."):
        load_settings(overrides={"release": given})


def test_the_default_is_the_pinned_one():
    assert (load_settings().release, load_settings().is_emulated) == ("3.2.0", False)


def test_every_entry_has_its_source():
    sections = ("names", "language", "options", "grid", "num_stages", "autotune", "faults")
    assert all(getattr(known, section).source for known in releases().values() for section in sections)


@pytest.mark.slow
def test_the_pinned_options_are_those_of_the_wheel():
    program = (
        "import json; from triton.backends import backends; from triton.backends.compiler import GPUTarget\n"
        "print(json.dumps(vars(backends['ascend'].compiler(GPUTarget('npu', '', 0)).parse_options({}))))"
    )
    environment = {"PYTHONPATH": str(installed_toolchain().folder)}
    printed = subprocess.check_output([sys.executable, "-c", program], env=environment, text=True)
    assert json.loads(printed.splitlines()[-1]) == release().options.defaults


@pytest.mark.parametrize(
    ("name", "variable", "ttir", "folds"),
    [
        ("3.2.0", None, "", False),
        ("3.2.0", "True", ATOMIC, True),
        ("3.2.0", "false", "", False),
        ("3.2.0", "2", "", False),
        ("3.2.1", None, "", False),
        ("3.2.2", None, "", True),
        ("3.2.2", "0", "", False),
        ("3.2.2", "1", ATOMIC, False),
        ("3.2.2", None, "tt.load %p {isVolatile = true}", False),
        ("3.6", "0", "", True),
        ("3.6", None, ATOMIC, False),
    ],
)
def test_which_grids_are_folded(name, variable, ttir, folds):
    assert release(name).grid.folds(ttir, {}, variable) == folds


def toolchain_for(name):
    return dataclasses.replace(installed_toolchain(), release=name)


@pytest.mark.parametrize(
    ("name", "soc", "options", "is_on"),
    [
        ("3.2.0", "910B2", {"num_stages": 1}, True),
        ("3.2.2", "910B2", {}, True),
        ("3.2.2", "910B2", {"num_stages": 1}, False),
        ("3.6", "910B2", {"num_stages": 1}, False),
        ("3.2.1", "950PR_957b", {}, False),
        ("3.2.2", "950PR_957b", {}, True),
    ],
)
def test_when_multi_buffering_is_on(name, soc, options, is_on):
    flags = flags_for(options, chip(soc), toolchain=toolchain_for(name))
    assert f"--enable-auto-multi-buffer={int(is_on)}" in flags.compiler


def test_a_later_option_is_passed_on_if_the_pinned_compiler_has_it():
    options, toolchain = {"enable_ubuf_saving": True, "enable_mixed_cv": True}, toolchain_for("3.2.2")
    assert "--enable-ubuf-saving=1" in flags_for(options, chip(), toolchain=toolchain).compiler
    assert unused_options(options, toolchain) == ["enable_mixed_cv"]
