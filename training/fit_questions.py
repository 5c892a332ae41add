"""Fits the steps that take a question's vector towards that of its answer.

    python training/fit_questions.py [--pairs MORE.tsv] [--remarks MORE.txt]

Each line of `examples/questions.tsv` is a model-written question, a tab, and the statement that answers it. The matrix
is trained so that each question picks its own statement among all of them and the passing remarks of
`examples/passing.txt`. More pairs and remarks, such as real ones, train the matrix only: their vectors are not shipped.
Only queries take these steps, so stored vectors stay valid after refitting.
"""

import argparse
from pathlib import Path

import numpy as np

from carpeos_adapters.arrays import Arrays, Floats, pack, quantise_rows, unit
from carpeos_adapters.models import catalog
from carpeos_adapters.search.embedders import LocalEmbedder
from carpeos_adapters.search.questions import WEIGHTS

EXAMPLES = Path(__file__).with_name("examples")
STEPS, RATE, MOMENTUM, DECAY, TEMPERATURE = 25, 0.4, 0.8, 0.025, 0.06


def fit(questions: Floats, statements: Floats, theme: Floats) -> Floats:
    """Gradient descent on the softmax loss. Statement n answers question n, and the rest answer none."""
    # A search takes out what its texts have in common, so the training does too.
    starts, targets = unit(questions - theme), unit(statements - theme)
    right = np.eye(len(questions), len(statements), dtype=np.float32)
    matrix, velocity = np.zeros((2, len(theme), len(theme)), np.float32)
    for _ in range(STEPS):
        moved = starts + questions @ matrix
        directions = unit(moved)
        odds = np.exp(directions @ targets.T / TEMPERATURE)
        pull = (odds / odds.sum(axis=1, keepdims=True) - right) @ targets / TEMPERATURE
        across = pull - directions * np.vecdot(pull, directions)[:, None]
        gradient = questions.T @ (across / np.linalg.norm(moved, axis=1, keepdims=True)) / len(questions)
        velocity = MOMENTUM * velocity + gradient + DECAY * matrix
        matrix = matrix - RATE * velocity
    return matrix


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=Path, nargs="*", default=[])
    parser.add_argument("--remarks", type=Path, nargs="*", default=[])
    options = parser.parse_args()
    embedder = LocalEmbedder(catalog.EMBEDDER, catalog.MULTILINGUAL_EMBEDDER)
    examples = _lines(EXAMPLES / "questions.tsv")
    pairs = [line.split("\t") for line in examples + _lines(*options.pairs)]
    questions, answers, remarks = (
        np.array(embedder.embed(texts), np.float32)
        for texts in (*zip(*pairs, strict=True), _lines(EXAMPLES / "passing.txt", *options.remarks))
    )
    theme = remarks.mean(axis=0)
    weights: Arrays = {"matrix": fit(questions, np.concatenate([answers, remarks]), theme).astype(np.float16)}
    for name, vectors in (("question", questions), ("answer", answers - theme)):
        weights[f"{name}s"], weights[f"{name}_scales"] = quantise_rows(vectors[: len(examples)])
    WEIGHTS.write_bytes(pack(weights))
    print(f"Fitted on {len(pairs)} questions and {len(remarks)} passing remarks.")


def _lines(*paths: Path) -> list[str]:
    return [line for path in paths for line in path.read_text(encoding="utf-8").splitlines()]


if __name__ == "__main__":
    main()
