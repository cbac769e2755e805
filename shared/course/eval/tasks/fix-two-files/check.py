from checks import gives

for total, shipping in [(50, 0), (49.5, 5), (20, 5), (80, 0)]:
    gives(f"cart.shipping({total})", shipping)
    gives(f"invoice.amount_due({total})", total + shipping)
