"""The tabs of the window, a package each. `extensions.py` lists them."""
