swap_operator_295bef: It only adds loop trips past the window, in which every lane is masked.
narrow_offset_885672: The offset stays within one row. The row's own offset is int64, as `req_pool_indices` is.
