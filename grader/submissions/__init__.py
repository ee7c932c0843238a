"""From whatever an instructor downloaded to one piece of work for each student."""
