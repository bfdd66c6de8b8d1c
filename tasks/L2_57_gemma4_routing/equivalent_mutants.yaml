shift_constant_9260c0: It fills only the lanes past topk, which are not summed or stored.
narrow_offset_a31787: An expert's index is below 256.
shift_boundary_0c14ab: The best expert adds 1 to the sum, so it is never 0, and the weights of a padding row are replaced.
swap_operator_855657: This value is taken only where the sign bit is clear, and there both operators set it.
