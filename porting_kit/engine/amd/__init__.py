"""Brings the code that AMD's headers make to the engine: its instructions in `device/`, and its API in `runtime/`."""
