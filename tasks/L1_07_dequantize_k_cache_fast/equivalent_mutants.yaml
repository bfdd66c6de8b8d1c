shift_constant_f04cb6: The four groups of 128 fill the 512 codes exactly, so no lane takes the fill value.
drop_mask_b1ddec: The four groups of 128 fill the 512 codes exactly, so this mask is always true.
drop_mask_07ca61: The four groups of 128 fill the 512 codes exactly, so this mask is always true.
shift_boundary_d359f6: The four groups of 128 fill the 512 codes exactly, so this mask is always true.
