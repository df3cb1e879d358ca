graft_module(mock FOLDERS .)
