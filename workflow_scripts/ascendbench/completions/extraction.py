"""Finds the port in a model's reply. docs/models.md gives the rules."""

from __future__ import annotations

import re
import textwrap
from typing import NoReturn

from ascendbench.common.python_source import declaring_utf8
from ascendbench.common.textfiles import MAX_TEXT_BYTES
from ascendbench.completions.markup import Block, answer_in, blocks_in
from ascendbench.completions.snippets import Snippet
from ascendbench.integrity.static_check import ENTRY_POINT
from ascendbench.schemas.findings import Finding, FindingError

_WANTED = f"Give the whole port in one ```python block that defines `{ENTRY_POINT}`."
_PROBLEMS = {
    "empty_completion": f"The reply is empty. {_WANTED}",
    "truncated": "The reply breaks off before the port is complete. Write less, or allow more tokens.",
    "no_code": f"The reply holds no Python code outside its reasoning. {_WANTED}",
    "unreadable": f"The reply is larger than the limit of {MAX_TEXT_BYTES:,} bytes, without its reasoning.",
}
_STARTS_CODE = re.compile(r'^(?:"""|import \w|from [\w.]+ import |@\w|def \w+\()', re.MULTILINE)
_IMPORTS = re.compile(r"^import (?:torch|triton)", re.MULTILINE)
# A reply that repeats itself may have thousands.
_MOST_BLOCKS = 50


def port_in(completion: str) -> str:
    """Its source. Raises FindingError for a reply that holds none."""
    return declaring_utf8(_extracted(completion))


def _extracted(completion: str) -> str:
    # JSON can carry half of a character, which no file can.
    reply = completion.encode(errors="replace").decode().removeprefix("\ufeff")
    reply = reply.replace("\r\n", "\n").replace("\r", "\n")
    if not reply.strip():
        _refuse("empty_completion")
    whole = Snippet(reply)
    if len(reply.encode()) <= MAX_TEXT_BYTES and whole.entry_line and whole.is_code:
        return _finished(whole)
    answer, is_cut = answer_in(reply)
    if len(answer.encode()) > MAX_TEXT_BYTES:
        _refuse("unreadable")
    blocks = blocks_in(answer)
    if source := _from_blocks(blocks):
        return source
    bare = _from_prose(answer)
    if bare.entry_line:
        return _finished(bare)
    if is_cut or (blocks and not blocks[-1].is_closed):
        _refuse("truncated")
    # The static check says what these lack.
    attempts = [Snippet(block.code) for block in blocks if block.is_python]
    if attempts := [snippet for snippet in attempts if snippet.has_kernel or snippet.is_code]:
        return max(reversed(attempts), key=lambda snippet: snippet.has_kernel).text
    if not blocks and (bare.is_code or bare.has_kernel or _IMPORTS.search(bare.text)):
        return _finished(bare)
    _refuse("no_code")


def port_or_nothing(completion: str) -> str:
    """An empty file stands for a reply with no port, and is rejected as that reply is."""
    try:
        return port_in(completion)
    except FindingError:
        return ""


def _refuse(kind: str) -> NoReturn:
    raise FindingError(Finding(kind=kind, message=_PROBLEMS[kind]))


def _finished(snippet: Snippet) -> str:
    """For code that no closing fence ends."""
    if snippet.breaks_off:
        _refuse("truncated")
    return snippet.text


def _from_blocks(blocks: list[Block]) -> str | None:
    """The last block that defines the entry point, with the blocks that it needs."""
    pairs = [(block, Snippet(block.code)) for block in blocks]
    pairs = [(block, code) for block, code in pairs if block.is_python or code.entry_line][-_MOST_BLOCKS:]
    snippets = [code if block.is_closed else _from_prose(code.text, start=0) for block, code in pairs]
    entries = [index for index, snippet in enumerate(snippets) if snippet.entry_line]
    if not entries:
        return None
    chosen = max(entries, key=lambda index: (not snippets[index].is_signature, index))
    joined = _with_needed(snippets, chosen)
    last_block, _ = pairs[-1]
    if last_block is not blocks[-1] or last_block.is_closed:
        return joined.text
    last = snippets[-1]
    if chosen < len(snippets) - 1 and last.text not in joined.text:
        # A new version that breaks off leaves only a draft. A test or a usage example is no loss.
        if last.has_kernel or (joined.breaks_off and not joined.has_kernel):
            _refuse("truncated")
        return joined.text
    return _finished(joined)


def _with_needed(snippets: list[Snippet], chosen: int) -> Snippet:
    """A kernel may stand in another block than its launcher. The nearest earlier definition counts."""
    taken = [chosen]
    others = [*reversed(range(chosen)), *range(chosen + 1, len(snippets))]
    definitions = {index: snippets[index].defined() for index in others}
    while True:
        joined = Snippet("\n\n".join(snippets[index].text for index in sorted(taken)))
        needed = joined.undefined()
        provider = next(
            (index for index in others if index not in taken and definitions[index] & needed), None
        )
        if provider is None:
            return joined
        taken.append(provider)


def _from_prose(text: str, start: int | None = None) -> Snippet:
    """Code with no fence around it: from its first statement to the prose after its entry point."""
    text = textwrap.dedent(text).lstrip()
    if (whole := Snippet(text.rstrip("\n") + "\n")).is_code:
        return whole
    if start is None and (found := _STARTS_CODE.search(text)):
        start = found.start()
    code = Snippet("" if start is None else text[start:])
    error = code.parsed
    lines = code.text.split("\n")
    if not (isinstance(error, SyntaxError) and error.lineno and code.entry_line):
        return code
    if code.entry_line < error.lineno <= len(lines) and not lines[error.lineno - 1].startswith((" ", "\t")):
        shorter = Snippet("\n".join(lines[: error.lineno - 1]).rstrip() + "\n")
        return shorter if shorter.is_code else code
    return code
