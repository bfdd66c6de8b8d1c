narrow_offset_df3bba: The strides are declared int64, so each product with the chunk's number is taken in 64 bits.
shift_boundary_8b7986: At exactly 20 the softplus exceeds its argument by 2e-9, which fp32 cannot hold.
shift_constant_323c61: The caller has its own test against 20, and drops this function's result above that.
shift_constant_80ab9e: Between 20 and 21 it now calls `softplus`, whose own test against 20 returns the argument unchanged.
