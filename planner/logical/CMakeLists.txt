graft_module(optimizer FOLDERS .)
