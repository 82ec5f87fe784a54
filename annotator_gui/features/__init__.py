"""Image to vector: classic descriptors, regions, pretrained encoders, and their cache."""
