"""Finding plugins, and going between their names and their objects."""
