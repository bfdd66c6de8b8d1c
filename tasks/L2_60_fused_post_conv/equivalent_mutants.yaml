narrow_offset_7f1422: A token's number times a row's stride is below 2^31.
