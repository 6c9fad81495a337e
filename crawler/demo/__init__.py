"""A small made-up web on loopback, for trying Topichound with no network."""
