shift_boundary_5950c2: A tile that starts at the end of its segment goes on, but all its rows are masked off, so it stores nothing.
