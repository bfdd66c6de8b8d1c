swap_operator_c1973d: The draw is an fp32 number below 1, so the other term is at least 5e-8, and a change of 2e-20 moves the noise by less than 1e-12.
