"""What an instructor can do. The commands and the web app both call these."""
