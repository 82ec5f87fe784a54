"""Reading and writing the label formats that people have.

`detection` runs the `readers/` over a `search`. Their `reading`s go through `assembly`, which
matches names to images, and become `candidates`. `export` does the reverse with the `writers/`.
"""
