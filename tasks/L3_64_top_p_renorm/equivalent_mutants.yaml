narrow_offset_75e1eb: The probabilities have fewer than 2^31 elements.
