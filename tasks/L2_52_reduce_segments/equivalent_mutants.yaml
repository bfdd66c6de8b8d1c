narrow_offset_36aea0: The buffers have fewer than 2^31 elements.
narrow_offset_7a5cab: The buffers have fewer than 2^31 elements.
shift_constant_7f1c1b: It fills inactive segments, whose weight is 0, and channels past the head size, which are never stored.
