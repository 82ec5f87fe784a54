"""Save for tables: CSV, xlsx, JSON and Parquet. One logic of layouts, over each kind of file."""
