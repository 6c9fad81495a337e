"""The web interface and the REST API."""
