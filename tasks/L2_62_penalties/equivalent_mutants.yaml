narrow_offset_3272a3: The logits have fewer than 2^31 elements.
shift_constant_332bc9: It fills lanes past the vocabulary, which are never stored.
shift_boundary_b193fc: A logit of 0 stays 0, whether it is divided by the penalty or multiplied by it.
