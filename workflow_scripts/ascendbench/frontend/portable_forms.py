"""The spellings that work on every release of triton-ascend, in the words that all advice uses."""

EXTENSION = (
    "Write `ext.{}`, after `try: import triton.language.extra.cann.extension as ext` and "
    "`except ImportError: import triton.language as ext`"
)
LIBDEVICE = (
    "Use `libdevice`, after `try: from triton.language.extra.cann import libdevice` and "
    "`except ImportError: from triton.language.extra.ascend import libdevice`"
)
AUTOTUNE = "A list of configurations works on every release, and `tab tune` prints one"
CONFIG = "Put a launch option in the dict, beside the kernel's own parameters"
