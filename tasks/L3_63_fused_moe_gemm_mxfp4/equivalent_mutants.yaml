narrow_offset_d69056: The activations have fewer than 2^31 elements.
narrow_offset_64504a: The output has fewer than 2^31 elements.
