"""From labelled rows to a model, its decisions, and its file."""
