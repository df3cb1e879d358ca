"""Reading and writing files beside DuckDB and Polars, and reading PostgreSQL."""
