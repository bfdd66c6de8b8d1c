narrow_offset_53b3b2: By a precondition no tensor spans 2^31 elements.
