"""Input structures and mathematics that several tasks share, one module for each subject."""
