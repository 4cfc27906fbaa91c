"""What else is wrong with an item: junk, another language, a late date."""
