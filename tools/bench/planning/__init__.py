"""How long planning takes: on the TPC queries, and on generated ones of growing size."""
