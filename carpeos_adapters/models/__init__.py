"""Local models: fetched on request, converted to int8 ONNX, and run without torch."""
