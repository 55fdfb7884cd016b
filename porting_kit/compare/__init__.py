"""Measures how two runs differ. What that means for a port is for verdict/ to say."""
