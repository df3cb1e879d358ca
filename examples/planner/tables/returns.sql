SELECT id * 9 sale, id % 5 reason FROM range(10000)
