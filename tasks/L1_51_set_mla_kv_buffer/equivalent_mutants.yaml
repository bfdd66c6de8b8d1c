shift_constant_5b7357: The fill reaches only lanes that take the latent part instead, or that are not stored.
swap_operator_7af4d1: One tile covers a whole row, so no tile starts in the rotary part and this branch never runs.
swap_operator_9fc7ae: One tile covers a whole row, so no tile starts in the rotary part and this branch never runs.
shift_boundary_cce583: A tile that starts exactly at the rotary part would take the general branch, which loads the same values.
swap_operator_2a8b06: One tile covers a whole row, and every row has a rotary part, so this branch never runs.
