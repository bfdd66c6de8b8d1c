"""The device rules that a kernel's TTIR decides alone."""

from __future__ import annotations

from collections.abc import Iterator

from ascendbench.ascend.compiler import SECONDS, Fit, check_kernel
from ascendbench.chips import Chip
from ascendbench.schemas.findings import Finding, unique
from ascendbench.schemas.kernel import Kernel
from ascendbench.toolchain.installation import Toolchain
from ascendbench.ttir.ir import Module, Op, Value, walk
from ascendbench.ttir.parser import parse
from ascendbench.ttir.types import Type

CUBE_EDGE = 16
_HALVES = ("f16", "bf16")
_UNSIGNED_OPS = tuple(f"arith.{name}" for name in ("divui", "remui", "shrui", "maxui", "minui", "uitofp"))
_UNSIGNED_COMPARISONS = {"ult", "ule", "ugt", "uge"}
_SUMS = ("arith.addf", "arith.subf", "math.fma")
_PASS_ON = (*_SUMS, "arith.mulf", "arith.extf", "arith.truncf", "arith.select")
# A table of indices is often gathered beside much larger tiles of data, and then costs little.
_LEAST_LANES, _LEAST_SHARE = 32, 1 / 8


def judge_kernel(
    kernel: Kernel,
    chip: Chip,
    all_blocks_parallel: bool = False,
    *,
    seconds: int = SECONDS,
    toolchain: Toolchain | None = None,
) -> Fit:
    """The compile check, with the findings of these rules added."""
    module = parse(kernel.ttir)
    # The compiler aborts on most of these without naming a line, and lets the others pass.
    if lacking := list(_lacking(module, kernel, chip)):
        return Fit(findings=lacking)
    fit = check_kernel(
        kernel, chip, all_blocks_parallel=all_blocks_parallel, seconds=seconds, toolchain=toolchain
    )
    if any(error.kind == "compile_error" for error in fit.errors):
        return fit  # The rules below rely on MLIR's having verified the ops.
    scalar = [
        op.finding(
            "scalar_access",
            f"the compiler turns this {op.name[3:]} into a loop over single elements. Make the last axis "
            "contiguous: keep %, // and loaded indices out of it, or load whole rows and use tl.gather.",
            warning=True,
        )
        for op in main_accesses(module)
        if op.location in fit.scalar_accesses
    ]
    fit.findings += unique([*scalar, *_narrow_sums(module), *_odd_dots(module), *_unsigned(module)])
    return fit


def accessed_tile(op: Op) -> Type:
    return next((value.type for value in (*op.results, *op.operands[1:])), Type("unknown"))


def main_accesses(module: Module) -> list[Op]:
    """The loads and stores that are large enough to decide the kernel's speed."""
    accesses = [op for op in module.walk() if op.name in ("tt.load", "tt.store")]
    least = max([_LEAST_LANES, *(_LEAST_SHARE * accessed_tile(op).size for op in accesses)])
    return [op for op in accesses if accessed_tile(op).size >= least]


def _lacking(module: Module, kernel: Kernel, chip: Chip) -> Iterator[Finding]:
    first: dict[str, Op] = {}
    for op in module.walk():
        elements = {value.type.element for value in (*op.operands, *op.results)}
        if op.name == "tt.elementwise_inline_asm":
            first.setdefault("inline assembly. Write it with tl's own ops", op)
        if op.name == "arith.constant":
            continue  # It has no line of its own, and whatever uses it has.
        if "f64" in elements:
            first.setdefault("fp64. Compute in fp32", op)
        if chip.arch != "a5" and any(element.startswith("f8") for element in elements):
            first.setdefault("fp8. Pass the tensor as bytes, and convert with integer ops", op)
    for what, op in first.items():
        yield op.finding("compile_error", f"{kernel.name} does not compile: {chip.name} has no {what}.")


def _narrow_sums(module: Module) -> Iterator[Finding]:
    def warning(op: Op, what: str, value: Value, advice: str) -> Finding:
        message = f"{what} accumulates in {value.type.element}, which loses accuracy. {advice}."
        return op.finding("narrow_accumulator", message, warning=True)

    for op in module.walk():
        if op.name in ("tt.reduce", "tt.scan"):
            for step in walk(op.regions[0]):
                if step.name in (*_SUMS, "arith.mulf") and step.result.type.element in _HALVES:
                    yield warning(op, "this reduction", step.result, "Convert its input with .to(tl.float32)")
        elif op.name == "tt.dot" and op.result.type.element in _HALVES:
            yield warning(
                op, "tl.dot", op.result, "Leave out_dtype at tl.float32, and convert after the loop"
            )
        elif op.name == "scf.for":
            body = op.regions[0][0]
            for carried, updated in zip(body.arguments[1:], body.ops[-1].operands, strict=False):
                if carried.type.element in _HALVES and (addition := _addition_onto(carried, updated)):
                    yield warning(
                        addition, "this loop", carried, "Keep the sum in fp32, and convert after the loop"
                    )


def _addition_onto(carried: Value, updated: Value) -> Op | None:
    """The addition on the way from a loop's carried value to its next one, if there is one."""
    pending: list[tuple[Value, Op | None]] = [(updated, None)]
    seen: set[Value] = set()
    while pending:
        value, addition = pending.pop()
        if value is carried and addition:
            return addition
        if value not in seen and (op := value.producer) and op.name in _PASS_ON:
            seen.add(value)
            pending += [(operand, op if op.name in _SUMS else addition) for operand in op.operands]
    return None


def _odd_dots(module: Module) -> Iterator[Finding]:
    for op in module.walk():
        if op.name == "tt.dot":
            extents = (*op.result.type.shape[-2:], *op.operands[0].type.shape[-1:])
            if any(extent % CUBE_EDGE for extent in extents):
                message = (
                    f"tl.dot has M x N x K = {' x '.join(map(str, extents))}, but the cube works on "
                    f"blocks of {CUBE_EDGE}. Pad the tiles to multiples of {CUBE_EDGE} with masks."
                )
                yield op.finding("dot_tile", message, warning=True)


def _unsigned(module: Module) -> Iterator[Finding]:
    """TTIR's integers have no sign, so only an op that depends on it tells. Bytes are supported."""
    for op in module.walk():
        compares = op.name == "arith.cmpi" and _UNSIGNED_COMPARISONS.intersection(op.words)
        if (compares or op.name in _UNSIGNED_OPS) and (kind := op.operands[0].type).shape and kind.bits > 8:
            message = (
                f"this computes on uint{kind.bits}, which triton-ascend documents as unsupported. "
                "Use a signed type, and mask after a right shift."
            )
            yield op.finding("unsigned_type", message, warning=True)
            return
