"""What lies under a session: choosing its file, and the format of a line."""
