"""Small tools that any part may use. They know nothing of evidence."""
