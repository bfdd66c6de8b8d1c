"""`ascendbench.check`: a user's own launcher against their own reference, with no task and no sandbox."""
