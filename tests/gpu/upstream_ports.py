"""Makes a port of an upstream kernel and its own launcher, for the runner. Such a port is never committed."""

import re

from ascendbench import paths
from ascendbench.store.digests import code_files

_H100 = {"multi_processor_count": 132, "max_threads_per_multi_processor": 2048}
_AS_ON_NPU = {
    r"torch\.cuda\.get_device_capability": "(lambda *_: (9, 0))",
    r"torch\.cuda\.get_device_properties": f"(lambda *_: type('Card', (), {_H100}))",
    r"torch\.cuda\b": "torch.npu",
    r"\.is_cuda\b(?!\w*\()": ".is_npu",
    r"""(["'])cuda\1""": '"npu"',
}
# The sandbox hides the task and the builders, so the port carries their text.
_ENTRY = """

import importlib.machinery as _machinery
import sys as _sys


class _Carried:
    sources = {sources!r}

    def find_spec(self, name, path=None, target=None):
        if name in self.sources:
            return _machinery.ModuleSpec(name, self, is_package=name.endswith("builders"))

    def create_module(self, spec):
        return None

    def exec_module(self, module):
        exec(self.sources[module.__name__], vars(module))


_sys.meta_path.insert(0, _Carried())
import carried_task as _task


def npu_triton_impl(inputs):
    return _task.upstream(_sys.modules[__name__], inputs)
"""


def port_of(task, kernel_path):
    kernels, module = kernel_path.read_text(), (task.folder / "task.py").read_text()
    if (thin := task.folder / "thin_kernel.py").exists():
        kernels += "\n\n" + "".join(thin.read_text().partition("@triton.jit")[1:])
        module = re.sub(r"thin_kernel\(__file__, [^)]*\)", "kernels.kernel", module)
    sources = {"carried_task": module}
    for path in code_files([task.folder / "task.py"]):
        if "builders" in path.parts:
            name = ".".join(path.relative_to(paths.PACKAGE.parent).with_suffix("").parts)
            sources[name.removesuffix(".__init__")] = path.read_text()
    source = kernels + _ENTRY.format(sources=sources)
    for pattern, replacement in _AS_ON_NPU.items():
        source = re.sub(pattern, replacement, source)
    return source
