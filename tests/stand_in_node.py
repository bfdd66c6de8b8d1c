#!/usr/bin/env python3
"""Stands in for a node's Python and its card. Each run gives every configuration a new, made-up time.

It notes its runs in `node.log`. With LOSE_NODE set, its job dies and leaves nothing.
"""

import json
import os
import sys
from pathlib import Path

import psutil

order, result = map(Path, sys.argv[-2:])
shortlist = json.loads(order.read_text())["prefilter"]
with open("node.log", "a") as log:
    print(shortlist["task_id"], file=log)
if os.environ.get("LOSE_NODE"):
    next(
        job
        for job in reversed(psutil.Process().parents())
        if job.cmdline() and job.cmdline()[-1].endswith("profile_port.py")
    ).kill()
    sys.exit(1)

median = 100 * len(Path("node.log").read_text().split())
timing = {"calls": 30, "median_us": median, "p99_us": median, "spread": 0}
# 87.5 MB take a 910B2 50 us.
work = {"vector_flops": 0, "cube_flops": 0, "bytes_read": 87_500_000, "bytes_written": 0}
cases = [
    {
        "case": case["case"],
        "work": work,
        "configurations": [
            {"configs": e["configs"], "correct": True, "timing": timing} for e in case["entries"]
        ],
    }
    for case in shortlist["cases"]
]
found = {"backend": "npu", "proxy": False, "status": "measured", "chip": "Ascend910B2", "cases": cases}
result.write_text(json.dumps({key: shortlist[key] for key in ("task_id", "solution_sha256")} | found))
