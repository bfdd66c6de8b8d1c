shift_constant_204e8b: The filled lanes are never stored, since the store has the same mask and no lanes are combined.
