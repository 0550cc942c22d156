"""Read users' files: parse them, infer a schema, and apply it to get signals or a series."""
