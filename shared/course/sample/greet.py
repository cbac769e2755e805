import sys


def greet(name: str) -> str:
    """Return a greeting, even for an empty name."""
    return f"Hello, {name or 'world'}!"


if __name__ == "__main__":
    print(greet(" ".join(sys.argv[1:])))
