"""`labcore mark`: the browser application over the mark store."""
