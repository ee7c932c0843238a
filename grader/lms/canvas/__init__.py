"""Canvas, through its files and through its API."""
