from checks import answers, unchanged

unchanged("server.ini", "README.md")
answers(8472)
