"""Words for a message to a person."""


def printable(text: str, *, keep_spaces: bool = False) -> str:
    """One line, with no character that a terminal would obey."""
    line = "".join(char if char.isprintable() else " " for char in text)
    return line if keep_spaces else " ".join(line.split())


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"
