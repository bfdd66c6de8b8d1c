import grimp

from ascendbench import paths
from ascendbench.store import digests


def file_of(module):
    stem = paths.PACKAGE.joinpath(*module.split(".")[1:])
    return stem / "__init__.py" if stem.is_dir() else stem.with_suffix(".py")


def test_a_digest_covers_every_import_that_import_linter_finds():
    graph = grimp.build_graph("ascendbench", cache_dir=None)
    for module in graph.modules:
        imported = graph.find_modules_directly_imported_by(module) - {"ascendbench"}
        assert set(map(file_of, imported)) <= digests.code_files([file_of(module)]), module


def test_each_companion_is_there():
    for module, pattern in digests.COMPANIONS.items():
        assert (paths.PACKAGE / module).is_file() and list(paths.PACKAGE.glob(pattern))


def test_an_import_by_an_old_path_is_followed(tmp_path):
    (tmp_path / "task.py").write_text("from ascendbench.files import digest")
    assert paths.PACKAGE / "common/files.py" in digests.code_files([tmp_path / "task.py"])


def test_a_grade_depends_on_no_wording_of_profiles_scores_or_terminals():
    used = {
        path.relative_to(paths.PACKAGE).parts[0]
        for path in digests.code_files([file_of("ascendbench.grading.stages")])
    }
    assert "executor" in used and used.isdisjoint({"msprof", "device", "tuning", "scoring", "display", "cli"})
