"""Waivers in comments: `# ascendbench: ignore[out_of_bounds] the reason`."""

from __future__ import annotations

import functools
import io
import re
import tokenize
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ascendbench.projects.kinds import known_kind
from ascendbench.projects.statements import source_of

_MARK = re.compile(r"#\s*ascendbench\s*[:：]\s*(.*)", re.IGNORECASE)
_IGNORE = re.compile(r"ignore\s*[\[［【]([^\]］】]+)[\]］】][\s:：-]*(.*)", re.IGNORECASE)
_NO_CODE = (tokenize.COMMENT, tokenize.NL, tokenize.NEWLINE, tokenize.INDENT, tokenize.DEDENT)


class Comment(NamedTuple):
    line: int
    # The line of code that it is about: its own, or the next one if it stands alone.
    target: int
    kinds: tuple[str, ...] = ()
    reason: str = ""
    # Why it waives nothing.
    problem: str = ""


@functools.cache
def comments_in(path: Path) -> list[Comment]:
    source = source_of(path)
    return list(_comments(source)) if _MARK.search(source) else []


def _comments(source: str) -> Iterator[Comment]:
    tokens: list[tokenize.TokenInfo] = []
    with suppress(tokenize.TokenError, SyntaxError):
        tokens += tokenize.generate_tokens(io.StringIO(source).readline)
    code_lines = sorted({token.start[0] for token in tokens if token.type not in _NO_CODE})
    for token in tokens:
        if token.type == tokenize.COMMENT and (mark := _MARK.search(token.string)):
            line = token.start[0]
            target = next((number for number in code_lines if number >= line), line)
            yield _parsed(mark[1], line, target)


def _parsed(text: str, line: int, target: int) -> Comment:
    ignore = _IGNORE.match(text)
    if not ignore:
        return Comment(line, target, problem="write it as `# ascendbench: ignore[KIND] the reason`.")
    names = re.split("[,、]", unicodedata.normalize("NFKC", ignore[1]))
    try:
        kinds = tuple(known_kind(name) for name in names if name.strip())
    except ValueError as error:
        return Comment(line, target, problem=str(error))
    return Comment(line, target, kinds, ignore[2].strip())
