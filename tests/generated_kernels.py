"""Kernels written as text, so that a test can put many expressions in one and pay for one build."""

import functools
import linecache

import triton
import triton.language as tl


@functools.cache
def jit(source, **names):
    """The function `f` that `source` defines. Triton reads a function's text through `linecache`."""
    source, file = source + "\n", f"<generated {hash(source):x}>"
    linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
    scope = {"tl": tl, "__name__": __name__, **names}
    exec(compile(source, file, "exec"), scope)
    return triton.jit(scope["f"])
