"""What the device and the pytest plugin tell each other about the test that is running."""

from __future__ import annotations

from ascendbench.schemas.findings import Finding

# Whether the plugin is loaded. It then skips a test that needs what is out of reach.
is_under_pytest = False
# Why the test's values have not been checked.
unchecked: list[str] = []
# The errors that it has met, and that a waiver or the baseline covers.
excused: list[Finding] = []
