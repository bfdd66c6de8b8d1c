"""What every `task.py` imports."""

from types import ModuleType as Kernels

from ascendbench.corpus.draw import Draw
from ascendbench.corpus.formulas import cdiv
from ascendbench.corpus.inputs import Inputs, Outputs, Partial, PointerTable

__all__ = ["Draw", "Inputs", "Kernels", "Outputs", "Partial", "PointerTable", "cdiv"]
