"""The gate: which answers to accept, so that the error among them stays within a promised rate."""
