"""Topics, page models, link models and page-template similarity."""
