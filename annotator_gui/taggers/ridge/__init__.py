"""The default tagger: kernel ridge regression that learns from each edit at once."""
