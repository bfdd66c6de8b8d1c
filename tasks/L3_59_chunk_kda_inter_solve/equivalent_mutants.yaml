shift_constant_610ea4: It scales rows past the sequence's end, whose queries and keys are loaded as zeros.
narrow_offset_48edc7: It makes offsets into tensors that have fewer than 2^31 elements.
narrow_offset_209a86: It makes offsets into tensors that have fewer than 2^31 elements.
