shift_constant_9e7530: The padding shifts 1 left by -2 instead of -1, and either shift gives 0 on the executor, as on NVIDIA's hardware.
