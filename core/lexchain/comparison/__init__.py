"""Many chains on the same splits. `engine` runs them, and `api.compare` is the way in for users."""
