"""The text of a completion, in the shapes that chat interfaces give it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from ascendbench.errors import TabError

Completion = str | Mapping[str, Any] | Sequence[Any] | None
_TEXT_PARTS = ("text", "output_text")


def text_of(completion: object) -> str:
    """Of a string, a message, a list of messages or of content parts, or a whole chat response.

    In a conversation, the assistant's last message counts. None is an empty reply.
    """
    try:
        return _text(completion)
    except (LookupError, TypeError, RecursionError):
        raise TabError(
            f"A completion must be text, a chat message or a list of those, not {completion!r:.60}."
        ) from None


def _text(item: Any) -> str:
    if item is None or isinstance(item, str):
        return item or ""
    if isinstance(item, Mapping):
        if "choices" in item:
            return _text(item["choices"][0])
        if "role" in item:
            return _text(item.get("content"))
        return _text(item[next((key for key in ("message", "content") if key in item), "text")])
    if not isinstance(item, Sequence) or not all(isinstance(part, Mapping) for part in item):
        raise TypeError
    if any("role" in part for part in item):
        replies = [message for message in item if message.get("role") == "assistant"]
        return _text(replies[-1]) if replies else ""
    return "".join(part["text"] for part in item if part.get("type", "text") in _TEXT_PARTS)
