shift_boundary_79fd4a: With two choices the offset is odd and the bound is even, so they are never equal.
shift_constant_1c847d: The fill value reaches only columns past the last expert, which the choices and the softmax mask off, and the second score's sum multiplies by zero.
