"""The tasks: their specs, inputs, oracles, contracts and upstream kernels."""
