"""Many chains on the same splits, ranked."""
