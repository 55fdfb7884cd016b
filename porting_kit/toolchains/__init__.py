"""Fetch, find and run compilers, and cache what they build."""
