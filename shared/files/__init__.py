"""Reading, writing, paging and comparing files, and matching their paths."""
