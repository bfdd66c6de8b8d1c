swap_operator_7c44c3: The tile must divide k, so this mask is true everywhere either way.
