"""Build and run an original and its ports, and have them judged."""
