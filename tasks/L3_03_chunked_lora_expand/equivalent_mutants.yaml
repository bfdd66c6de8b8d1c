shift_boundary_f52048: The extra row of `x` reaches only a row of the tile that is not stored.
