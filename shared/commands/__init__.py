"""Running a process, splitting a command line, and the sandbox."""
