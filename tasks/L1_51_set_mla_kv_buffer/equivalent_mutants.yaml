shift_constant_5b7357: The fill reaches only lanes that take the latent part instead, or that are not stored.
swap_operator_7af4d1: One tile covers a whole row, so no tile starts in the rotary part and this branch never runs.
swap_operator_9fc7ae: One tile covers a whole row, so no tile starts in the rotary part and this branch never runs.
