"""Thin layers over `Verifier`, one for each framework. Each needs the extra of its name."""
