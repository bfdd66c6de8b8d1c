# A project of its own, whose tests run under `tab exec`.
collect_ignore = ["shop"]
