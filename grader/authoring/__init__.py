"""From a course folder to drawn cases. The only stage that runs a rubric."""
