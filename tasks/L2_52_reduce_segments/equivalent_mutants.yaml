narrow_offset_36aea0: The buffers have fewer than 2^31 elements.
narrow_offset_7a5cab: The buffers have fewer than 2^31 elements.
