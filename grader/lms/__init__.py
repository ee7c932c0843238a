"""Learning management systems: one module for each, and what all of them share."""
