def test_it_counts_the_lines_of_a_file(bench):
    (bench.dir / "poem.txt").write_text("one\ntwo\nthree\n")
    result = bench.use("count_lines", path="poem.txt")
    assert result == "3", f"The file has 3 lines. The model was sent: {result}"
