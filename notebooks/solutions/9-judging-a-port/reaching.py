arguments = ["--edges", "periodic"]
