graft_test(algebra)
