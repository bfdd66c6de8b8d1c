"""The two kinds of error that reach a user as one message instead of a traceback."""


class TabError(Exception):
    """Bad input or bad usage. The message names the cause and, where it can, the fix."""


class HarnessFault(TabError):
    """A fault of ours, such as a missing tool. It is inconclusive: never a pass, never the port's failure."""


class Unemulable(HarnessFault):
    """The port uses something that its release of triton-ascend has, and our emulation of that lacks."""
