swap_operator_bd8bf7: The launcher runs this kernel only with BT = 16, where the offset is always 0.
