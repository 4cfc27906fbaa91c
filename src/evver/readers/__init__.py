"""Reads evidence from files, and writes a file's own format with fewer items. One file a format."""
