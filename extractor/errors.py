"""The one error that page analysis raises."""


class Unreadable(ValueError):
    """The bytes hold no page that can be read. The message names the reason."""
