shift_boundary_615720: The tile covers the positional channels exactly, so this mask is always true.
shift_boundary_39c6e6: A key past the split's end is read from page 0, which is in the cache, and its score is replaced by -inf.
shift_boundary_29ec14: A key past the split's end is read from page 0, which is in the cache, and its score is replaced by -inf.
swap_operator_0cbcd9: A key past the split's end is read from page 0, which is in the cache, and its score is replaced by -inf.
drop_mask_17e9fb: A key past the split's end is read from page 0, which is in the cache, and its score is replaced by -inf.
