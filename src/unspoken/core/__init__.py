"""Records, errors, the model protocol and the manifest."""
