"""The Errors workspace. `analysis` holds what its pages share; each page is a module."""
