shift_constant_343be1: Groups of 128 divide the 512 codes, so the load masks no lane and its fill value is never used.
drop_mask_d2b7e3: The four groups of 128 fill the 512 codes exactly, so this mask is always true.
drop_mask_5499ce: The four groups of 128 fill the 512 codes exactly, so this mask is always true.
shift_boundary_5ef8dd: The four groups of 128 fill the 512 codes exactly, so this mask is always true.
