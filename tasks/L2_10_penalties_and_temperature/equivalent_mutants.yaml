shift_boundary_3bdce2: A logit of zero stays zero, whether it is divided or multiplied by the penalty.
