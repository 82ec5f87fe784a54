"""Pretrained image and text encoders, run by onnxruntime from their publishers' weights."""
