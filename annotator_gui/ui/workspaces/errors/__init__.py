"""The Errors workspace. `study` holds what its pages share; each page is a module."""
