"""Takes a reply apart: its reasoning, and its fenced blocks. Replies are seldom valid Markdown."""

from __future__ import annotations

import re
import textwrap
from dataclasses import dataclass, field

_NAMES = "think|thinking|thought|reasoning|analysis|scratchpad|seed:think"
_REASONING = re.compile(
    rf"(?P<opening><(?:{_NAMES})>|\[THINK\]|◁think▷|<\|begin_of_thought\|>|<\|channel\|>analysis)"
    rf"|</(?:{_NAMES})>|\[/THINK\]|◁/think▷|<\|end_of_thought\|>|<\|channel\|>final<\|message\|>",
    re.IGNORECASE,
)
_WRAPPER = r"</?(?:answer|solution|code|output|python|s)>|<[|｜][\w▁]{1,40}[|｜]>|<end_of_turn>"
_WRAPPERS = re.compile(rf"^(?:{_WRAPPER}){{1,4}}|(?:{_WRAPPER}){{1,4}}[ \t]*$", re.MULTILINE)
_COMMENT_OR_STRING = re.compile(r"\s#|^#[^#]|[\"'`]$")
_LOOK_BACK = 200
_FENCE = re.compile(r"`{3,}|~{3,}")
_MARGIN = re.compile(r"[ \t>]*(?:(?:[-*]|\d+[.)]) +)?")
_LANGUAGE = re.compile(r"[ {.]*([\w+]*)")
_PYTHON = ("", "python", "python3", "py", "triton")


@dataclass
class Block:
    language: str
    fence: str
    # What stands before each line of a quoted block.
    margin: str
    lines: list[str] = field(default_factory=list)
    is_closed: bool = False

    @property
    def is_python(self) -> bool:
        return self.language in _PYTHON

    @property
    def code(self) -> str:
        quotes = self.margin.rstrip()
        return textwrap.dedent("\n".join(line.removeprefix(quotes) for line in self.lines)).strip("\n") + "\n"


def answer_in(reply: str) -> tuple[str, bool]:
    """The reply without its reasoning, and whether it ends inside that."""
    kept: list[str] = []
    start, is_reasoning = 0, False
    for tag in _REASONING.finditer(reply):
        before = reply[max(tag.start() - _LOOK_BACK, 0) : tag.start()].rpartition("\n")[2]
        if tag["opening"]:
            if not is_reasoning and not _COMMENT_OR_STRING.search(before):
                kept.append(reply[start : tag.start()])
                is_reasoning = True
        elif is_reasoning:
            start, is_reasoning = tag.end(), False
        elif not _COMMENT_OR_STRING.search(before.removesuffix("```")):
            # Some chat templates put the opening tag in the prompt.
            kept, start = [], tag.end()
    answer = "\n".join(kept if is_reasoning else [*kept, reply[start:]])
    return _WRAPPERS.sub("", answer), is_reasoning


def blocks_in(answer: str) -> list[Block]:
    """A fence in a docstring ends no block, unless that docstring never ends."""
    blocks = _scanned(answer, skips_strings=True)
    if blocks and not blocks[-1].is_closed:
        plain = _scanned(answer, skips_strings=False)
        return plain if plain[-1].is_closed and not _has_open_string(plain) else blocks
    return blocks


def _has_open_string(blocks: list[Block]) -> bool:
    """In a block that another follows, so that its closing fence may be a docstring's."""
    return any(block.is_python and block.code.count('"""') % 2 for block in blocks[:-1])


def _scanned(answer: str, *, skips_strings: bool) -> list[Block]:
    blocks: list[Block] = []
    block = None
    quotes = 0
    for line in answer.split("\n"):
        is_in_a_string = skips_strings and quotes % 2 == 1
        fence = None if is_in_a_string else _FENCE.search(line)
        opened = _opened(line, fence) if fence else None
        if opened and (block is None or (opened.language and len(opened.fence) >= len(block.fence))):
            blocks.append(block := opened)
            quotes = 0
        elif block and fence and _closes(line, fence, block):
            block.lines.append(line[: fence.start()].rstrip(" >"))
            block.is_closed = True
            block = None
            quotes = 0
        elif block:
            block.lines.append(line)
            quotes += line.count('"""') if block.is_python else 0
    return blocks


def _opened(line: str, fence: re.Match[str]) -> Block | None:
    before, after = line[: fence.start()], line[fence.end() :]
    named = _LANGUAGE.match(after)
    language = named[1].lower() if named else ""
    is_alone = bool(_MARGIN.fullmatch(before))
    follows_prose = (
        "#" not in before and after.strip().lower() in _PYTHON and before.rstrip()[-1:] in ":：.。*"
    )
    names_python = after.strip() == "python" and "#" not in before
    if "`" in after or not (is_alone or follows_prose or names_python):
        return None
    if language not in _PYTHON and after.startswith(" ") and " " in after.strip():
        return None
    return Block(language, fence[0], before if is_alone and ">" in before else "")


def _closes(line: str, fence: re.Match[str], block: Block) -> bool:
    before, after = line[: fence.start()], line[fence.end() :]
    ends_the_code = not after.strip() and "#" not in before and fence[0][0] == "`"
    return fence[0].startswith(block.fence) and (not before.strip(" \t>") or ends_the_code)
