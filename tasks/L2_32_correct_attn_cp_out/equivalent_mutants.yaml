narrow_offset_b2ccfa: By a precondition, every offset is below 2^31.
narrow_offset_78df65: By a precondition, every offset is below 2^31.
