from checks import gives, unchanged

unchanged("test_stats.py")
gives("stats.mean([2, 4, 6])", 4)
gives("stats.mean([1, 2])", 1.5)
gives("stats.mean([1, 1, 1, 9])", 3)
