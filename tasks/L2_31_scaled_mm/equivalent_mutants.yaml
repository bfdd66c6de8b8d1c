narrow_offset_3ee940: It makes offsets into the weight, which has fewer than 2^31 elements, and into single rows.
narrow_offset_866704: It makes offsets into the weight, which has fewer than 2^31 elements, and into single rows.
narrow_offset_aaf0a5: The next lines widen this index again, before it meets a stride.
narrow_offset_05c905: The next lines widen this index again, before it meets a stride.
narrow_offset_3571c9: It is a column of the output, which is added to the row's offset in 64 bits.
