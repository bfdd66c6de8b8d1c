swap_operator_28ce04: It only adds loop trips past the window, in which every lane is masked.
narrow_offset_71be6d: The offset stays within one row. The row's own offset is int64, as `req_pool_indices` is.
