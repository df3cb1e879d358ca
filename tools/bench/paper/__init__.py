"""The experiments of "Spark SQL: Relational Data Processing in Spark" (SIGMOD 2015)."""
