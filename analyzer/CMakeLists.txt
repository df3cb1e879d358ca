graft_module(analyzer FOLDERS .)
