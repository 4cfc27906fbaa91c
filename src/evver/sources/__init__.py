"""What is known about where evidence comes from: its real address, fact-checkers, ratings."""
