"""Page templates: which pages are like a sample, how to reach them, and the records they hold."""
