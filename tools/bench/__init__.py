"""TPC-H and TPC-DS on Graft and on DuckDB, side by side."""
