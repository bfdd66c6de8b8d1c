narrow_offset_5da078: It is a token's position, and no tensor spans 2^31 elements.
narrow_offset_2bce43: It is a token's position, and no tensor spans 2^31 elements.
swap_operator_8bb27e: The value is only multiplied by the program's index on the first axis, which is always 0.
shift_constant_440833: The filled columns meet only the zeros that pad q and k, and the filled rows are never stored.
