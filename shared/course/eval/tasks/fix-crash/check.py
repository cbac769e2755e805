from checks import gives, prints

prints("count_words.py", "to 2\nbe 2\nor 1\nnot 1")
gives("count_words.count(['a', 'b', 'a', 'a'])", {"a": 3, "b": 1})
