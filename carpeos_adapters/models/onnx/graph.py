"""Writes a BERT encoder as an int8 ONNX graph, from its tensors alone.

The graph reads one text at a time. That needs no padding and no mask, and a text's result never depends on its
batch, as it otherwise would when activations are quantised on the fly. It is written in onnxruntime's fused
operators, so that loading it needs no optimisation pass.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper

from carpeos_adapters.arrays import quantise_rows
from carpeos_adapters.models.onnx.checkpoint import Checkpoint

FUSED = "com.microsoft"
# x86 processors without VNNI add pairs of products in 16 bits, which larger weights would saturate.
WEIGHT_PEAK = 64


def word_table(checkpoint: Checkpoint) -> NDArray[Any]:
    """For each token id, the `codes` and `scale` whose product is its row of the graph's `words`."""
    codes, scales = quantise_rows(checkpoint.tensors["embeddings.word_embeddings.weight"])
    table = np.empty(len(codes), [("scale", "<f4"), ("codes", "i1", codes.shape[1])])
    table["scale"], table["codes"] = scales, codes
    return table


def encoder_graph(checkpoint: Checkpoint) -> ModelProto:
    """Maps `words`, [1, tokens, width], and `types`, [1, tokens], to `states`, [1, tokens, width]."""
    shape: list[int | str] = [1, "tokens", checkpoint.config["hidden_size"]]
    writer = _Writer(checkpoint)
    states = writer.embeddings()
    for layer in range(checkpoint.config["num_hidden_layers"]):
        states = writer.layer(f"encoder.layer.{layer}", states)
    writer.nodes.append(helper.make_node("Identity", [states], ["states"]))
    graph = helper.make_graph(
        writer.nodes,
        "encoder",
        [
            helper.make_tensor_value_info("words", TensorProto.FLOAT, shape),
            helper.make_tensor_value_info("types", TensorProto.INT64, shape[:2]),
        ],
        [helper.make_tensor_value_info("states", TensorProto.FLOAT, shape)],
        writer.constants,
    )
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid(FUSED, 1)]
    return helper.make_model(graph, opset_imports=opsets, ir_version=8)


class _Writer:
    """Each method adds nodes and returns the name of their result."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        self.config = checkpoint.config
        self.tensors = checkpoint.tensors
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def embeddings(self) -> str:
        types = self._node("Gather", self._tensor("embeddings.token_type_embeddings.weight"), "types")
        start, length = self._constant(np.zeros(1, np.int64)), self._node("Shape", "types", start=1)
        positions = self._node("Slice", self._tensor("embeddings.position_embeddings.weight"), start, length)
        return self._add_and_normalise("embeddings.LayerNorm", "words", self._node("Add", types, positions))

    def layer(self, name: str, states: str) -> str:
        projected = [self._dense(f"{name}.attention.self.{part}", states) for part in ("query", "key", "value")]
        heads = self.config["num_attention_heads"]
        attended = self._node("MultiHeadAttention", *projected, domain=FUSED, num_heads=heads)
        mixed = self._dense(f"{name}.attention.output.dense", attended)
        states = self._add_and_normalise(f"{name}.attention.output.LayerNorm", mixed, states)
        widened = self._node("Gelu", self._dense(f"{name}.intermediate.dense", states), domain=FUSED)
        return self._add_and_normalise(f"{name}.output.LayerNorm", self._dense(f"{name}.output.dense", widened), states)

    def _dense(self, name: str, source: str) -> str:
        codes, scales = quantise_rows(self.tensors[f"{name}.weight"], WEIGHT_PEAK)
        weights = self._constant(codes.T), self._constant(scales)
        return self._node("DynamicQuantizeMatMul", source, *weights, "", self._tensor(f"{name}.bias"), domain=FUSED)

    def _add_and_normalise(self, name: str, first: str, second: str) -> str:
        weights = self._tensor(f"{name}.weight"), self._tensor(f"{name}.bias")
        total = self._node("Add", first, second)
        return self._node("LayerNormalization", total, *weights, epsilon=self.config["layer_norm_eps"])

    def _tensor(self, name: str) -> str:
        return self._constant(self.tensors[name])

    def _constant(self, value: NDArray[Any]) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.ascontiguousarray(value), name))
        return name

    def _node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = f"value{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name
