shift_constant_e9453e: "Padding keys get a score of -inf, and padding channels of a key meet zeros in the query."
shift_boundary_39ae92: It only adds work for a tile that starts at the sequence's end, and no row of that tile is stored.
