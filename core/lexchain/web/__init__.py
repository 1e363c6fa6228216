"""The faces that answer over HTTP, and the guard and the server that they share."""
