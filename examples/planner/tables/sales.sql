SELECT id sale, id % 2000 item, id % 97 shop, id % 7 amount FROM range(100000)
