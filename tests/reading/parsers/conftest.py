from reading import load, read_text, scratch_folder, write  # noqa: F401
