"""Redis and MongoDB: the ones that the user names, or local ones started on demand."""
