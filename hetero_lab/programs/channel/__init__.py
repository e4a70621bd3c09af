"""What every door uses to pass its calls to Python, and the Python end of that."""
