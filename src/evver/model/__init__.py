"""Loads a model folder, tokenises text and runs it."""
