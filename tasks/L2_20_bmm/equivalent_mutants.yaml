swap_operator_655a40: The grid has exactly one program for each tile, so neither condition ever holds.
shift_constant_279b9b: The padding of `a` meets zeros of `b`, or lies in rows that are not stored.
