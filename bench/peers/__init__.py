"""Other libraries, set up and timed as faltung is. run.py starts each `time_` module as a program."""
