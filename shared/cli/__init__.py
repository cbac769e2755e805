"""The `pinocchio` command: its entry point, its flags, and finding the stages."""
