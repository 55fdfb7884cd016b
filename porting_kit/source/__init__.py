"""Load cells and files, and parse them with libclang."""
