shift_constant_610ea4: It scales rows past the sequence's end, whose queries and keys are loaded as zeros.
narrow_offset_48edc7: It makes offsets into tensors that have fewer than 2^31 elements.
narrow_offset_209a86: It makes offsets into tensors that have fewer than 2^31 elements.
shift_boundary_babf45: The columns run from 0 to 15, so none equals the chunk size of 64.
shift_constant_197873: It fills the decays of rows past the sequence's end, whose factors are replaced by 0, and of channels past K, whose queries and keys are zeros.
