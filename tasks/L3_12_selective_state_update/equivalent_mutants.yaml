shift_constant_fd6a4c: The filled lanes are channels beyond dim, which are neither stored nor summed into others.
shift_constant_987c23: The filled lanes of C meet lanes of the state that stay zero.
narrow_offset_416b9d: It is a count of accepted tokens, which is small.
narrow_offset_fde81d: It is a token's position, and only the states can span 2^31 elements.
narrow_offset_234d63: It is a token's position, and only the states can span 2^31 elements.
