"""Everything that is derived from the gradebook."""
