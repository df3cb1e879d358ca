"""Graft beside its peers. Each suite is a module, listed in `__main__`."""
