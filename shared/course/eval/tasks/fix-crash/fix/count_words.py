def count(words):
    counts = {}
    for word in words:
        counts[word] = counts.get(word, 0) + 1
    return counts


if __name__ == "__main__":
    for word, times in count("to be or not to be".split()).items():
        print(word, times)
