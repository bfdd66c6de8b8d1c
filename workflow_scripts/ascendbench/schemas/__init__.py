"""The formats of results. Every stage may use them, and they use no stage."""
