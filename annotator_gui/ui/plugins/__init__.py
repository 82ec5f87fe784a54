"""Features that add menu items and controls to the window. `extensions.py` lists them."""
