narrow_offset_b7837e: It makes offsets within one expert's weights, which have fewer than 2^31 elements.
narrow_offset_ddc530: It makes places in the table of choices, which has fewer than 2^31 entries. The choices themselves are loaded as int32.
drop_mask_ea634f: The columns are taken modulo n, so the mask is true everywhere.
shift_boundary_ebb188: The columns are taken modulo n, so none reaches n.
shift_constant_fe8dd0: The columns are taken modulo n, so no lane takes the fill value.
flip_comparison_885db4: The tile's one choice moves from its first row to all the others, which compute the same values and store them in the same place.
