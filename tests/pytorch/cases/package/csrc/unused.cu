#error "setup.py does not name this file"
