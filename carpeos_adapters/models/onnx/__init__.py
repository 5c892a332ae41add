"""Builds and runs the local models with ONNX Runtime."""
