"""Imports inside the library run one way, even those inside functions."""

import ast

from ascendbench import paths

# Lowest first. Each may import only from those before it, so there is no cycle.
ORDER = [
    *("errors", "paths", "files", "textfiles", "models", "findings", "tables"),
    *("downloads", "manifest", "tolerance_classes", "tolerance"),
    *("ttir", "executor", "frontend"),
    *("integrity", "ascend", "corpus"),
    *("settings", "submissions", "provenance", "trace"),
    # A verdict can hold a measurement, so the schema of one and its wording lie below the code that grades.
    *("tuning.shortlist", "profiling.measurement", "tuning.agreement", "profiling.display"),
    *("grading", "tuning", "profiling", "execution", "survival", "scoring", "reporting"),
    *("cli", "__init__"),
]


def place(parts):
    return next((name for name in (".".join(parts[:2]), parts[0]) if name in ORDER), None)


def imported(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.ImportFrom):
            assert not node.level, "a relative import hides from the provenance hashes"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def forbidden(own, source):
    for name in imported(source):
        package, *parts = name.split(".")
        if package == "snakemake":
            yield name
        elif package == "ascendbench" and parts != ["__version__"]:
            other = place(parts or ["__init__"]) or "__init__"
            if ORDER.index(other) > ORDER.index(own):
                yield name


def test_every_module_has_a_place_and_imports_only_from_below_it():
    wrong = []
    for path in paths.PACKAGE.rglob("*.py"):
        parts = path.relative_to(paths.PACKAGE).with_suffix("").parts
        assert place(parts), f"{parts[0]} needs a place in ORDER"
        wrong += [f"{'.'.join(parts)} imports {name}" for name in forbidden(place(parts), path.read_bytes())]
    assert wrong == []


def test_an_import_from_above_is_seen_inside_a_function():
    source = "from ascendbench import paths\ndef f():\n    from ascendbench import corpus, grade"
    assert list(forbidden("executor", source)) == ["ascendbench.corpus", "ascendbench.grade"]
