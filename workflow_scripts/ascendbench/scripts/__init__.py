"""`tab exec`: runs a script written for a card, with each launch executed at once on the CPU."""
