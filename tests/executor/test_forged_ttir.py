"""A port's TTIR is untrusted. Whatever the lowering accepts must compile, and keep inside its tiles."""

import itertools
import os
import random
import re
import subprocess

import pytest
from ttir_samples import SAMPLES, module

from ascendbench.executor import code
from ascendbench.executor.build import NATIVE, compiler
from ascendbench.executor.lowering import RULES, UnsupportedOp
from ascendbench.executor.ops.libdevice import FUNCTIONS
from ascendbench.executor.program import lower
from ascendbench.ttir.parser import parse
from ascendbench.ttir.types import UnreadableIR

pytestmark = pytest.mark.slow

# TAB_MUTANTS raises the number for a longer search.
MUTANTS = int(os.environ.get("TAB_MUTANTS", "1500"))
SWAPS = {
    r"(?<=[x <])(?:[fi]\d+|index)\b": ["i1", "i8", "i32", "i64", "f16", "bf16", "f32", "f64", "!tt.ptr<f32>"],
    r"\b(?:tt|arith|tensor)\.\w+(?= %)": sorted(RULES),
    r"(?<![\w%#])\d+": ["0", "1", "2", "3", "4", "8", "9", "-1", "4294967296", "99999999999999999999999"],
    r"tensor<[\dx]+\w+>": [
        "f32",
        "i32",
        "tensor<1xf32>",
        "tensor<8xi32>",
        "tensor<2x4xf32>",
        "tensor<8xf32>",
    ],
    r"%\w+(?! =)": ["%x", "%m", "%r", "%n", "%p", "%at", "%c0", "%a", "%b", "%s", "%k"],
    r"(?<=__nv_)\w+": sorted(FUNCTIONS),
    r"\b(?:fadd|slt|eq|true)\b": ["and", "max", "umin", "exch", "ult", "olt", "false"],
}
MAIN = """
#include <stdlib.h>
int tab_run(Launch *, void (*)(Launch *), const i64 *, i64);
void run(void (*program)(Launch *), i64 sites, i64 blocks) {
    for (u64 n = 0; n < 4; n++) {
        f32 *data = malloc(64);
        for (int i = 0; i < 16; i++) data[i] = i * 37 % 11 - 2;
        Launch launch = {.spans = (Span[]){{0}, {(u8 *)data, 64}}, .span_count = 2, .together = 1,
                         .team = &(Team){0},
                         .sites = calloc(sites, sizeof(Site)), .trips = calloc(blocks, 8), .grid = {1, 1, 1},
                         .arguments = (u64[]){((u64)1 << SLOT_SHIFT) + OFFSET_BIAS, n * n}, .fuel = 10000000};
        tab_run(&launch, program, 0, 1);
    }
}
"""


def mutated(draw):
    body = draw.choice(list(SAMPLES.values()))
    for _ in range(draw.randint(1, 2)):
        pattern = draw.choice(list(SWAPS))
        if matches := list(re.finditer(pattern, body)):
            old, new = draw.choice(matches), draw.choice(SWAPS[pattern])
            # Replacing every occurrence keeps the types consistent, which gets further.
            is_everywhere = draw.random() < 0.3
            body = (
                body.replace(old[0], new) if is_everywhere else body[: old.start()] + new + body[old.end() :]
            )
    return module(body)


def with_tiles_apart(source):
    """Each tile in an allocation of its own, so that the sanitiser sees a step from one into the next."""
    starts = sorted(int(start) for start in re.findall(r"arena \+ (\d+)", source.text))
    sizes = {str(start): end - start for start, end in itertools.pairwise([*starts, source.arena_bytes])}
    return re.sub(r"arena \+ (\d+)", lambda start: f"__builtin_calloc({sizes[start[1]]}, 1)", source.text)


def test_mutated_ttir_is_refused_or_runs_clean_under_the_address_sanitiser(tmp_path, monkeypatch):
    monkeypatch.setattr(code, "ALIGNMENT", 1)
    draw, sources = random.Random(0), [lower(parse(module(body))) for body in SAMPLES.values()]
    refused = 0
    for _ in range(MUTANTS):
        try:
            sources.append(lower(parse(mutated(draw))))
        except (UnreadableIR, UnsupportedOp):
            refused += 1
    programs = {with_tiles_apart(source): source for source in sources}
    assert refused > MUTANTS // 4 and len(programs) > 50

    texts = [text.replace("void program(", f"void program_{n}(") for n, text in enumerate(programs)]
    calls = [f"run(program_{n}, {len(s.sites)}, {len(s.blocks)});" for n, s in enumerate(programs.values())]
    (tmp_path / "all.c").write_text("\n".join([*texts, MAIN, "int main(void) {", *calls, "}"]))
    flags = ["-fsanitize=address", "-fwrapv", "-Werror=implicit-function-declaration", f"-I{NATIVE}", "-lm"]
    for command in ([*compiler(), "all.c", *NATIVE.glob("*.c"), *flags], ["./a.out"]):
        environment = {**os.environ, "ASAN_OPTIONS": "detect_leaks=0"}
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, re.findall(r".*(?:error|ERROR|undefined|#\d).*", done.stderr)[:9]
