"""The application: commands, spiders, frontier, fetch policy, pipeline and store."""
