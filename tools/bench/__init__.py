"""TPC-H on Graft and on DuckDB, side by side."""
