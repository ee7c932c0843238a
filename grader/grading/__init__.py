"""From one student's work to marks, and from a class to many workers."""
