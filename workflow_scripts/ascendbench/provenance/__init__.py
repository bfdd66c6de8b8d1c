"""What the rules and their scripts share: params, jobs, and the records of what was made from what."""
