"""From what a submission returned to marks. Pure functions on frozen records."""
