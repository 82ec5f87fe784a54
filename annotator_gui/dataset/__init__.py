"""Images, their tags, and the journal of edits to them."""
