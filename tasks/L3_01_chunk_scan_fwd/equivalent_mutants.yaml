swap_operator_6fc0ed: The extra trips see only columns above the diagonal or after the chunk's last token, which are masked to zero.
narrow_offset_3086d6: The strides are declared int64, so each product with the chunk's number is taken in 64 bits.
