"""What a 910B accepts: its chips, its compiler and its rules."""
