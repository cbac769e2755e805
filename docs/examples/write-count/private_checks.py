def test_a_last_line_with_no_line_break_counts(bench):
    (bench.dir / "poem.txt").write_text("one\ntwo")
    result = bench.use("count_lines", path="poem.txt")
    assert result == "2", f"The file has 2 lines. The model was sent: {result}"
