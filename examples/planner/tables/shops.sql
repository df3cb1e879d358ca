SELECT id shop, id % 10 city FROM range(97)
