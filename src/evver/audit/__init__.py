"""Audits a whole dataset: read it into a store, judge it, then summarise and report."""
