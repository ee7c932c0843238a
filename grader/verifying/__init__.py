"""The proof that a rubric passes right work and fails wrong work."""
