shift_constant_204e8b: The filled lanes are never stored, since the store has the same mask and no lanes are combined.
shift_constant_7a0f22: The filled lanes are never stored, since the store has the same mask and no lanes are combined.
