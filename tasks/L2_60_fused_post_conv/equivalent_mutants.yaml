narrow_offset_7f1422: A token's number times a row's stride is below 2^31.
shift_boundary_c92f6c: At 0 both forms of the softplus give log(2).
