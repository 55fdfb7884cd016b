"""SYCL on the engine, so that the checker can watch it. DPC++ compiles it, and its library is the host's side."""
