# For a course that uses these labs. Copy it to the course's folder.
c = get_config()

# An answer cell holds a starting point, which the student must get. The solutions are in files of their own.
c.ClearSolutions.enabled = False
# A cell may build several programs, and wait out an answer that hangs.
c.Execute.timeout = 300
