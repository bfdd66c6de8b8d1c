"""From a solution file to a verdict."""
