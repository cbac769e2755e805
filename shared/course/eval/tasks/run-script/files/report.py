with open("sales.csv") as file:
    rows = [line.split(",") for line in file]
print("Total:", sum(int(count) * int(price) for _, count, price in rows))
