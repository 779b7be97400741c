"""Copies of the server's tables in other systems."""
