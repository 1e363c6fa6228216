"""`lexchain serve`: a model behind HTTP."""
