"""The differences that have been traced to their cause, and that the executor keeps on purpose."""

from __future__ import annotations

import re

from ascendbench.schemas.lowered import Compared

_REPORTED = "the compiler is wrong, and `known_miscompile` warns of it"
# By a pattern for the subject.
_CAUSES = {
    r"if i == n \+ 20": f"{_REPORTED}: a mask `==` with no lane",
    r"offsets a loop doubles": f"{_REPORTED}: a mask that a loop changes",
    r"a block at 2, (0 that checks \(1,\)|-4)": f"{_REPORTED}: a block pointer's bounds",
    r"starts at 8|^L3_11": f"{_REPORTED}: a range that does not start at 0, in a gather",
    r"^atomic_add at (n \+ 1|k .* if r <)|an atomic under a scalar mask": f"{_REPORTED}: an atomic's mask",
    r"^int8: (x \* y|to (float32|bfloat16|int64))$": (
        "the compiler does not wrap an int8 product that is widened next, and no kernel should count on "
        "either"
    ),
}


def explained(launch: Compared) -> Compared:
    causes = (cause for pattern, cause in _CAUSES.items() if re.search(pattern, launch.subject))
    if launch.agreement == "different" and (cause := next(causes, None)):
        return launch.model_copy(update={"agreement": "known", "detail": f"{cause}: {launch.detail}"})
    return launch
