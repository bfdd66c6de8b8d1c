narrow_offset_ae387b: The logits span fewer than 2^31 elements.
