"""A provider's prompt cache: the start that a request shares with an earlier one."""

BLOCK = 64  # characters, or 16 tokens. Only a whole block is cached.
MAX_BLOCKS = 50_000  # in each of two generations, which is about 7 MB in all


class Cache:
    """Holds no text. A block is known by a hash of itself and of all before it."""

    def __init__(self) -> None:
        self.recent: set[int] = set()
        self.older: set[int] = set()

    def read(self, text: str) -> int:
        """How many of its tokens were cached. From now on, all of them are."""
        if len(self.recent) > MAX_BLOCKS:
            self.recent, self.older = set(), self.recent
        key = shared = 0
        for end in range(BLOCK, len(text) + 1, BLOCK):
            key = hash((key, text[end - BLOCK : end]))
            if key in self.recent or key in self.older:
                shared = end
            self.recent.add(key)
        return shared // 4
