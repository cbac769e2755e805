"""Commands run where they can do little harm, and so need no question."""
