shift_constant_15caeb: The tiles cover the head exactly, so the mask is always true and the fill is never used.
shift_constant_fb4b5c: The tiles cover the head exactly, so the mask is always true and the fill is never used.
shift_constant_0f19c0: The tiles cover the head exactly, so the mask is always true and the fill is never used.
shift_constant_3eb99d: The tiles cover the head exactly, so the mask is always true and the fill is never used.
drop_mask_18df91: The tiles cover the head exactly, so the mask is always true.
drop_mask_ca7264: The tiles cover the head exactly, so the mask is always true.
drop_mask_754a9e: The tiles cover the head exactly, so the mask is always true.
drop_mask_6665fd: The tiles cover the head exactly, so the mask is always true.
drop_mask_588779: The tiles cover the head exactly, so the mask is always true.
drop_mask_4b3f87: The tiles cover the head exactly, so the mask is always true.
shift_boundary_beb5f9: The tiles cover the head exactly, so the mask is always true.
shift_boundary_17ee21: The tiles cover the head exactly, so the mask is always true.
swap_operator_587249: The tiles cover the head exactly, so the mask is always true.
