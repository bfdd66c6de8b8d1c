swap_operator_28ce04: It only adds loop trips past the window, in which every lane is masked.
