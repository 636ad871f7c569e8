"""What run.py can time, one job a module. Each lists its sections in `SECTIONS`."""
