"""What leaves the course: the handout for students, and the autograder for Gradescope."""
