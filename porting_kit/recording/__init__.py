"""What a run leaves behind. native/ is linked into every program and writes the record; the modules here read it."""
