"""Shows a message as a reader expects it: quoted code as code, and settings as `NAME=value`."""

from __future__ import annotations

import ast
import re

from markupsafe import Markup, escape

from ascendbench.schemas.shortlist import spelled

_SPECIAL = re.compile(r"`([^`\n]+)`|(\{'\w+': [^{}\n]*\})")


def prose(message: object) -> Markup:
    text = str(message)
    parts = []
    end = 0
    for match in _SPECIAL.finditer(text):
        code, settings = match.groups()
        parts.append(escape(text[end : match.start()]))
        parts.append(Markup("<code>%s</code>") % (code or _settings(settings)))
        end = match.end()
    return Markup().join([*parts, escape(text[end:])])


def _settings(text: str) -> str:
    try:
        return spelled(ast.literal_eval(text))
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return text
