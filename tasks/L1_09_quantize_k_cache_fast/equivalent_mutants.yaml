drop_mask_78f68d: The four groups of 128 fill the 512 codes exactly, so this mask is always true.
drop_mask_d84e0b: The four groups of 128 fill the 512 codes exactly, so this mask is always true.
shift_boundary_f03d1c: The four groups of 128 fill the 512 codes exactly, so this mask is always true.
shift_constant_6fe3d6: The four groups of 128 fill the 512 codes exactly, so no lane takes the fill value.
