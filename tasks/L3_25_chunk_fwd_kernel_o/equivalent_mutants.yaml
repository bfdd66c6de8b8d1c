narrow_offset_cc8480: A valid h has fewer than 2^31 elements.
