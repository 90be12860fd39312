"""Numbers to a page."""
