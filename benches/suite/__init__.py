"""The speed suite, which `benches/speed.py` runs."""
