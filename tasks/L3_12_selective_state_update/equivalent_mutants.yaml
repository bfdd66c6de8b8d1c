shift_constant_fd6a4c: The filled lanes are channels beyond dim, which are neither stored nor summed into others.
