"""Calls triton-ascend's `costmodel_bench`, in a process of its own because that has another `triton`.

Arguments: the installation's folder, the items' JSON file, and the file for the answer.
"""

import json
import sys
from pathlib import Path


def main(installation: str, items: str, answer: str) -> None:
    sys.path.insert(0, installation)
    from triton.backends.ascend.runtime.costmodel_runtime import costmodel_bench

    times = costmodel_bench(json.loads(Path(items).read_text()))
    Path(answer).write_text(json.dumps({name: float(us) for name, us in times.items()}))


if __name__ == "__main__":
    main(*sys.argv[1:])
