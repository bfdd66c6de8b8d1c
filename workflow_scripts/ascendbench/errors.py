"""The errors that reach a user as one message instead of a traceback."""


class TabError(Exception):
    """Bad input or bad usage. The message names the cause and, where it can, the fix."""


class HarnessFault(TabError):
    """A fault of ours, such as a missing tool. It is inconclusive: never a pass, never the port's failure."""


class Unemulable(HarnessFault):
    """The port uses something that its release of triton-ascend has, and our emulation of that lacks."""


class OutOfReach(HarnessFault):
    """Host code needs what no CPU run can give: a native operator, an absent package, or too much memory.

    Under `tab exec` it skips a pytest test, with its message as the reason. Anywhere else it is a fault.
    """


class NotComputed(BaseException):
    """With `tab exec --no-run`, host code asks for values that no kernel has computed.

    The script or the test ends there, and has not failed. `except Exception` does not catch it.
    """
