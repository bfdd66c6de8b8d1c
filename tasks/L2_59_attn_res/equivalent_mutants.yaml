narrow_offset_c2ba1f: By a precondition no tensor spans 2^31 elements.
