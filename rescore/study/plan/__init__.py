"""Work out from the config which jobs a study runs, and what each one needs."""
