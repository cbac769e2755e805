from checks import answers, unchanged

unchanged("report.py", "sales.csv")
answers(3379)
