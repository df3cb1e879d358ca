graft_module(csv FOLDERS . LIBRARIES hwy::hwy)
