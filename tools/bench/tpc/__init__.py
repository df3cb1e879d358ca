"""TPC-H and TPC-DS on Graft and on DuckDB."""
