swap_operator_a433e8: The early return only saves time. Past the sequence's end every load is masked, and the loop makes no trip.
narrow_offset_d25077: It makes offsets into tensors that have fewer than 2^31 elements.
narrow_offset_cfa231: It makes offsets into tensors that have fewer than 2^31 elements.
shift_constant_8f4e36: It fills channels of a key past K, which meet zeros in the other keys and the queries.
