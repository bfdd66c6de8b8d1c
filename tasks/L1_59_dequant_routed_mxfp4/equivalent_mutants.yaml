drop_mask_65dbe5: The grid has no more programs on its second axis than there are slots.
narrow_offset_f5e857: The scales span fewer than 2^31 elements.
shift_constant_6d1468: Past the last slot the expert becomes -2 in place of -1, and any negative one ends the loop.
