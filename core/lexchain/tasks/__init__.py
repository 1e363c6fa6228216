"""One file or folder for each thing that a user asks for. The commands and the Python API only call these."""
