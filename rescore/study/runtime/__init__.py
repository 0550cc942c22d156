"""What the workflow needs as it runs: logging, digests, provenance and scheduling."""
