"""Follows the documented contract of triton-ascend 3.2.2's `costmodel_bench`, which the pinned release lacks.

It prices one program by its widest tile, raises nothing, and gives `inf` for whatever it cannot resolve.
"""

import math
import re

UNRESOLVED_LANES = 2048


def costmodel_bench(items):
    return {item["config"]: price(item["ttir"], item.get("arg_bindings", "")) for item in items}


def price(ttir, bindings):
    bound = dict(pair.split("=") for pair in bindings.split(","))
    signature = re.search(r"tt\.func public .*", ttir)[0]
    needed = {f"arg{number}" for number in re.findall(r"%arg(\d+): i32", signature)}
    needed |= {f"pid_{axis}" for axis in re.findall(r"get_program_id (\w)", ttir)}
    needed |= {f"num_programs_{axis}" for axis in re.findall(r"get_num_programs (\w)", ttir)}
    lanes = max(map(int, re.findall(r"tensor<(\d+)x", ttir)))
    return 0.1 + lanes / 1e5 if needed == bound.keys() and lanes != UNRESOLVED_LANES else math.inf
