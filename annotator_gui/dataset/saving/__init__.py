"""Save: the edits go back into the files that the labels came from.

`rereading` takes in what those files say now, `plan` has a saver work out their new content, and
`rewriting` replaces them and notes what they then say.
"""
