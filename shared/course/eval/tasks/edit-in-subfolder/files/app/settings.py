TIMEOUT = 30  # seconds
PAGE_SIZE = 25
