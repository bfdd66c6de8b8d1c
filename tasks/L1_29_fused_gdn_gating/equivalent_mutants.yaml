swap_operator_d9a3d3: The launcher's grid has one program on that axis, so the term is always 0.
