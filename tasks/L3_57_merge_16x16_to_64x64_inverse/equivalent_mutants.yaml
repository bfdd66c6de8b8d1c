shift_constant_aa2eea: It fills rows past the sequence's end, which reach only such rows of the inverse. Those are never stored.
narrow_offset_af90f9: It makes offsets into tensors that have fewer than 2^31 elements.
narrow_offset_e4682f: It makes offsets into tensors that have fewer than 2^31 elements.
narrow_offset_a7240f: It makes offsets into tensors that have fewer than 2^31 elements.
narrow_offset_7f9270: It makes offsets into tensors that have fewer than 2^31 elements.
narrow_offset_859d4a: It makes offsets into tensors that have fewer than 2^31 elements.
narrow_offset_68c462: It makes offsets into tensors that have fewer than 2^31 elements.
narrow_offset_7d6d02: It makes offsets into tensors that have fewer than 2^31 elements.
