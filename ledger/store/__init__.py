"""The database: its schema, its two dialects, and the one path by which entries are appended."""
