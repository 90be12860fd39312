"""The `iiidyt` recipe: frozen token features, their cache, and the BiLSTM that learns from them."""
