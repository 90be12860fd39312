"""HTTP: a classifier behind an API and a page."""
