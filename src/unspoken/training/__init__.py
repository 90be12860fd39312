"""Recipes, the one loop, caches and export."""
