shift_boundary_cca975: The extra lane of `x` is loaded as zero, and stays zero while the gate's unfilled lane is finite, as it is in the audit.
