"""Each file format, read into the one `Table`."""
