"""The pages of the Why panel, a package for each method. `extensions.py` lists them."""
