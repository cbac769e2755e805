TIMEOUT = 90  # seconds
PAGE_SIZE = 25
