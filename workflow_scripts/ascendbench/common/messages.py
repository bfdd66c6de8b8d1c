"""Makes a stranger's words safe to print."""


def printable(text: str, *, keep_spaces: bool = False) -> str:
    """One line, with no character that a terminal would obey."""
    line = "".join(char if char.isprintable() else " " for char in text)
    return line if keep_spaces else " ".join(line.split())
