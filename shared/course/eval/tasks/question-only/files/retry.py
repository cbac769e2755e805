# Give up after three tries.
TRIES = 17


def fetch(get):
    for _ in range(TRIES):
        if page := get():
            return page
    return None
