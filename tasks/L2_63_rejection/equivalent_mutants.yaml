swap_operator_943afe: It computes the same normalisers once more, and changes them only where they are unspecified.
narrow_offset_b26690: The target logits span fewer than 2^31 elements.
narrow_offset_680e4d: A draft token is an int32 to begin with.
narrow_offset_0057a7: A request slot is far below 2^31, and a row of the draft logits is widened to 64 bits again.
shift_constant_df7c77: It fills the sums of blocks past the vocabulary, whose maxima are -inf, so they are multiplied by 0.
