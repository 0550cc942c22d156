"""Estimates and their intervals. Nothing here knows of reservoirs."""
