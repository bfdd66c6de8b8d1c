swap_operator_6fc0ed: The extra trips see only columns above the diagonal or after the chunk's last token, which are masked to zero.
