narrow_offset_843cc3: It is a token's position, and only the states can span 2^31 elements.
narrow_offset_3e08ca: It is a token's position, and only the states can span 2^31 elements.
narrow_offset_d870d0: It is a count of accepted tokens, which is small.
