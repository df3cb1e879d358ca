graft_module(text FOLDERS .)
