graft_module(jdbc FOLDERS .)
