"""Reads fact-checking datasets as they are published, and writes them with less evidence."""
