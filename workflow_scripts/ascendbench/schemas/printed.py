"""What a port prints, within a bound."""

from __future__ import annotations

from typing import Literal

from pydantic import Field

from ascendbench.common.models import Model

MOST_CHARACTERS = 8000
CUT = "[The rest is cut off.]\n"


class Printed(Model):
    source: Literal["print", "static_print", "device_print"]
    # Empty for what was printed while the file was imported, or a kernel compiled.
    case: str = Field(default="", max_length=200)
    text: str = Field(default="", max_length=MOST_CHARACTERS + len(CUT))

    def add(self, text: str) -> bool:
        """Whether there is room for more."""
        if len(self.text) <= MOST_CHARACTERS:
            self.text += text
            if len(self.text) > MOST_CHARACTERS:
                self.text = self.text[: MOST_CHARACTERS - 1] + "\n" + CUT
        return len(self.text) <= MOST_CHARACTERS
