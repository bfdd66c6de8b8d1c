narrow_offset_5a2d70: The token's index addresses only the sources, and by a precondition the input has fewer than 2^31 elements.
