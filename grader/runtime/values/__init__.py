"""Values as plain data: how they are converted, compared and shown."""
