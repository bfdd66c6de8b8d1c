"""`tab exec --check --no-run`: launches are checked and priced, and no large value is computed."""
