"""What a project's imports need on a machine with no card and no build of the project."""
