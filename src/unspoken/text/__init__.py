"""The blank, placeholders, tweet tokens, tags and masking."""
