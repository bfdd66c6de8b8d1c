shift_constant_ffe858: The mask compares a range with its own length, so no lane takes the fill value.
approximate_function_5cc9e1: The exponent is a whole number within the range of fp32, where the approximation is exact.
narrow_offset_0d0814: It makes offsets within one row, which are added to the expert's offset in 64 bits.
narrow_offset_05d7a8: It makes offsets within one expert's rows or scales, which have fewer than 2^31 elements, and the expert's offset stays in 64 bits.
narrow_offset_4cd618: It makes offsets within one expert's rows, which have fewer than 2^31 elements.
approximate_function_96f948: The approximation is exact at powers of two and rises between them, so its ceiling differs only by rounding within 2e-5 of an integer, where groups are not compared.
