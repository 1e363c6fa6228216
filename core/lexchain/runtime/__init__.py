"""How work runs: threads, compiled loops, progress, atomic files and Dask."""
