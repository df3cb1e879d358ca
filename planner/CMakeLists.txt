graft_module(optimizer FOLDERS logical)
graft_module(planner FOLDERS cost physical)
