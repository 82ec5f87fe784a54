"""The Browse workspace: the thumbnail grid."""
