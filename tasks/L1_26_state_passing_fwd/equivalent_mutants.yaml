shift_constant_73c80a: The filled lanes are never stored, since the store has the same mask and no lanes are combined.
shift_constant_ee4e4e: The filled lanes are never stored, since the store has the same mask and no lanes are combined.
