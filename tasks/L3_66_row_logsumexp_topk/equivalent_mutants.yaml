narrow_offset_99c670: The logits have fewer than 2^31 elements.
shift_boundary_254575: It also searches a block that only ties with the k-th value, and the later tokens lose that tie.
shift_boundary_2a256d: The extra lane holds -inf and has a higher index than any token, so it loses to all of them.
shift_boundary_374394: Keys of tokens are distinct, and the k-th key is a filler only while the block has tokens left.
shift_constant_5a7a60: The first sum belongs to a maximum of -inf, so the row's first finite logit scales it to 0.
