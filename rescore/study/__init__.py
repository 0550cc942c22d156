"""What the workflow needs beyond the science: planning, jobs and write-ups."""
