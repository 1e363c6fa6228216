"""What a plugin must do, how its options are written, and the checked calls into it."""
