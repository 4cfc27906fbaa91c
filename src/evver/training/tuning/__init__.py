"""Fine-tunes the kind of model that evver bundles."""
