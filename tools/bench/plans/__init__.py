"""How good the plans are: the rows out of their joins, and the errors of the estimates."""
