shift_index_8f0759: The indices are only compared with each other, so a shift of all of them changes nothing.
