"""What the workers are asked to do. A task is a function (context, progress, *arguments).

The window imports these modules to name a task, so each imports slow libraries inside it.
"""
