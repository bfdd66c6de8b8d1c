narrow_offset_c2ba1f: By a precondition no tensor spans 2^31 elements.
shift_constant_169f79: It fills the weights of lanes past the hidden size, which are never stored.
