"""Judge a port's runs against the reference's. Nothing here builds or runs anything."""
