"""From verdicts and measurements to scores."""
