"""Makes a stranger's words safe to print."""


def printable(text: str) -> str:
    """One line, with no character that a terminal would obey."""
    return " ".join("".join(char if char.isprintable() else " " for char in text).split())
