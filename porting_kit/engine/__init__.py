"""The CPU engine: clang compiles device code for a GPU as far as LLVM IR, which is lowered here to run on the CPU."""
