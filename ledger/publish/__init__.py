"""The public site: built from a public export alone, so that anyone can build it again and compare."""
