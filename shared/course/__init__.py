"""The teaching commands: demo, diff, lab, book, serve and doctor."""
