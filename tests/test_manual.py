import re
from typing import get_args

import pytest

from ascendbench import paths
from ascendbench.integrity.process_isolation import Status
from ascendbench.projects.kinds import KINDS

DOCS = paths.ROOT / "docs"
PAGES = [*paths.ROOT.glob("*.md"), *DOCS.rglob("*.md")]
CODE_BLOCK = re.compile(r"(?ms)^```(\w*)\n(.*?)^```$")
SPELT_KIND = re.compile(r"""(?:Finding\(\s*kind=|finding\(\s*|finding_at\([^"\n]*?|refuse\(\s*)"(\w+)"[,)]""")


def prose(page):
    return CODE_BLOCK.sub("", page.read_text())


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere():
    broken = []
    for page in PAGES:
        for file, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", prose(page)):
            target = page.parent / file if file else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {file}#{anchor}")
    assert broken == []


@pytest.mark.parametrize("page", ["findings.md", "zh/findings.md"])
def test_every_kind_of_finding_is_listed(page):
    spelt = {kind for file in paths.PACKAGE.rglob("*.py") for kind in SPELT_KIND.findall(file.read_text())}
    listed = set(re.findall(r"(?m)^\| `(\w+)` \|", (DOCS / page).read_text()))
    assert len(spelt) > 30
    assert {*spelt, *KINDS, *get_args(Status)} - listed == {"ok"}


@pytest.mark.parametrize("name", ["porting.md", "ci.md", "findings.md"])
def test_a_chinese_page_has_the_same_code_and_sections(name):
    def outline(page):
        blocks = CODE_BLOCK.findall(page.read_text())
        return [code for language, code in blocks if language in ("python", "console")], len(anchors(page))

    assert outline(DOCS / "zh" / name) == outline(DOCS / name)
