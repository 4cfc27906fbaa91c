"""Turns a trained network into int8 ONNX."""
