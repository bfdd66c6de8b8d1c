narrow_offset_f76ac5: It makes offsets into tensors that have fewer than 2^31 elements.
narrow_offset_a704d2: It makes offsets into tensors that have fewer than 2^31 elements.
