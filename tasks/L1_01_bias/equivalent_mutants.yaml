shift_boundary_718d48: With an empty list every lane is masked off, so nothing is read or stored.
shift_boundary_0eeecb: With an empty list every lane is masked off, so nothing is read or stored.
