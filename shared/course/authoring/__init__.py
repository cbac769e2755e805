"""What only contributors run: carrying files forward, and regenerating pages."""
