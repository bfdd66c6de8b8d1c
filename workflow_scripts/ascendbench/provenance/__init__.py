"""What each artifact was made from, by content, and whether it still holds."""
