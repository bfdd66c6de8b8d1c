shift_constant_15caeb: The tiles cover the head exactly, so the mask is always true and the fill is never used.
shift_constant_fb4b5c: The tiles cover the head exactly, so the mask is always true and the fill is never used.
shift_constant_0f19c0: The tiles cover the head exactly, so the mask is always true and the fill is never used.
