SELECT id item, id % 200 kind FROM range(2000)
