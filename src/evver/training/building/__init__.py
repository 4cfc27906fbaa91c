"""Builds a corpus in the manner of CREDULE: read, clean, balance, fetch, split, write."""
