"""A regular package, so that it wins over the installed `triton`."""
