shift_boundary_0eaf0c: A tile that starts at the end of its segment goes on, but all its rows are masked off, so it stores nothing.
shift_constant_addd65: The padding of `x` meets zeros of the weights, or lies in rows that are not stored.
