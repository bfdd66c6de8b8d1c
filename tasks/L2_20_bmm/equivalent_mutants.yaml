swap_operator_655a40: The grid has exactly one program for each tile, so neither condition ever holds.
shift_constant_279b9b: The padding of `a` meets zeros of `b`, or lies in rows that are not stored.
shift_boundary_dd7480: The column tile's number is a remainder of a division by the bound, so it never equals the bound.
