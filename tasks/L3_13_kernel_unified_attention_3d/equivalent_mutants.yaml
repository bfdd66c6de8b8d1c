shift_constant_41ec18: Every head of a tile is below the number of heads, so the false branch is never chosen.
shift_constant_6c16d8: The value is cast to a boolean, and 2 is as true as 1.
swap_operator_48a672: With one query to a sequence the sum is at least the sequence's length either way, and is then clamped to it.
swap_operator_bef5b1: It only raises the last tile of the window, which is then clamped to the last tile of the sequence.
narrow_offset_863641: By a precondition, every offset in the segments' buffers is below 2^31.
narrow_offset_528730: By a precondition, every offset in the segments' buffers is below 2^31.
narrow_offset_8389bc: The block strides are declared int64, so each product is taken in 64 bits.
swap_operator_e1d306: With one query to a sequence, its position is 0 in every row that is not masked off.
swap_operator_40688a: With one query to a sequence the sum is at least the sequence's length either way, and is then clamped to it.
shift_constant_64412d: Padding keys get a score of -inf, and padding channels of a key meet zeros in the query.
