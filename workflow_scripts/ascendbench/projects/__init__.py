"""A user's own repository under `tab exec`: its settings, and which of its findings count."""
