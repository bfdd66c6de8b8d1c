shift_constant_1043c9: The padding of `x` meets zeros of the weights, or lies in rows that are not stored.
shift_boundary_92be0d: A tile that starts at the end of its segment goes on, but all its rows are masked off, so it stores nothing.
