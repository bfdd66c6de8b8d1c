"""`toolchain.path`, with the real 3.2.0 and with stand-ins for the later releases."""

from pathlib import Path

import pytest
import yaml
from caches import installed_toolchain
from checked_scripts import check
from later_installations import VERSIONS, describe, install
from ports import assert_passes, example, grade

from ascendbench.errors import HarnessFault, TabError
from ascendbench.frontend.adapters.choice import packages_folder
from ascendbench.grading.session import Grader
from ascendbench.settings import load_settings
from ascendbench.toolchain.probing import release_in

GENERATED = Path(__file__).parent / "scripts/generated.py"


def using(folder, **more):
    return {"toolchain": {"path": str(folder)}, **more}


@pytest.mark.parametrize("release", VERSIONS)
def test_an_installation_is_known_by_its_files_and_sets_the_release(installation, release, tmp_path):
    settings = load_settings(overrides=using(installation(release)))
    assert (settings.release, settings.is_emulated) == (release, False)
    (tmp_path / "triton").symlink_to(installation(release) / "triton")
    assert release_in(tmp_path).name == release


@pytest.mark.parametrize(
    ("version", "words"), [("3.7.0", r"3\.7\.0, and only .* are supported"), ("3.2.2", "install .* again")]
)
def test_what_is_not_known_for_sure_is_refused(tmp_path, version, words):
    (tmp_path / "triton").symlink_to(installed_toolchain().folder / "triton")
    describe(tmp_path, version)
    with pytest.raises(HarnessFault, match=words):
        release_in(tmp_path)


def test_a_wrong_path_says_what_it_holds(installation, tmp_path):
    for overrides, words in [
        (using(tmp_path), "holds no package `triton`"),
        (using(packages_folder()), "is stock Triton"),
        (using(installation("3.2.2"), release="3.6"), r"set to 3\.6, but .* 3\.2\.2"),
    ]:
        with pytest.raises(TabError, match=words):
            load_settings(overrides=overrides)


def graded_with(folder):
    with Grader(load_settings(overrides=using(folder))) as grader:
        return grade(grader, "L1_12", example("L1_12"), "narrow", **using(folder))


@pytest.mark.slow
@pytest.mark.parametrize("release", ["3.2.0", "3.2.2", "3.6"])
def test_a_verdict_says_that_the_release_was_real(installation, release):
    verdict = graded_with(installed_toolchain().folder if release == "3.2.0" else installation(release))
    assert_passes(verdict)
    assert (verdict.release, verdict.emulated, verdict.ascend_status) == (release, False, "ok")


@pytest.mark.slow
@pytest.mark.parametrize("release", ["3.2.1", "3.6"])
def test_a_releases_own_autotuner_generates(installation, release, tmp_path):
    (tmp_path / "site.yaml").write_text(yaml.safe_dump(using(installation(release))))
    report = check(GENERATED, tmp_path, options=["--config", str(tmp_path / "site.yaml")])
    assert (report["exit_code"], report["faults"]) == (0, [])
    (launch,) = report["launches"]
    assert launch["constexprs"] == {"BLOCK": 512} and "bytes of UB" in launch["dropped"][0]


@pytest.mark.slow
def test_changed_internals_are_no_fault_of_a_port(tmp_path):
    with (install(tmp_path, "3.2.1") / "triton/later.py").open("a") as changes:
        changes.write("del libtriton.buffer_ir.load_dialects\n")
    verdict = graded_with(tmp_path)
    assert verdict.outcome == "inconclusive" and "does not work as 3.2.1 is known to" in verdict.reason
