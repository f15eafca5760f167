"""SQL aggregates over the derived tables, finished into statistics. Nothing here writes or draws."""
