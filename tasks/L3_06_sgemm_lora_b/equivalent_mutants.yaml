shift_constant_1043c9: The padding of `x` meets zeros of the weights, or lies in rows that are not stored.
shift_boundary_92be0d: A tile that starts at the end of its segment goes on, but all its rows are masked off, so it stores nothing.
shift_constant_824089: The filled lanes are never stored, since the store has the same mask and no lanes are combined.
shift_constant_7213e7: The padding of the weights meets zeros of `x`, or lies in columns that are not stored.
