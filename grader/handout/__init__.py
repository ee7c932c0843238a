"""From a suite to the files that students get. It sees no rubric and no solution."""
