graft_test(cache)
