"""What `python -m clblast check` runs: calls of every routine, judged by clblast._reference."""
