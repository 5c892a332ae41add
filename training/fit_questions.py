"""Fits the step that takes a question's vector towards that of its answer.

    python training/fit_questions.py

Each line of `examples/questions.tsv` is a model-written question and the statement that answers it. The matrix is
trained so that each question picks its own statement among all of them and the passing remarks of
`examples/passing.txt`. Only queries go through it, so stored vectors stay valid after refitting.
"""

from pathlib import Path

import numpy as np

from carpeos_adapters.arrays import Floats, unit
from carpeos_adapters.models import catalog
from carpeos_adapters.search.embedders import LocalEmbedder
from carpeos_adapters.search.questions import WEIGHTS

EXAMPLES = Path(__file__).with_name("examples")
STEPS, RATE, MOMENTUM, DECAY, TEMPERATURE = 25, 0.4, 0.8, 0.04, 0.06


def fit(questions: Floats, statements: Floats, theme: Floats) -> Floats:
    """Gradient descent on the softmax loss. Statement n answers question n, and the rest answer none."""
    # A search takes out what its texts have in common, so the training does too.
    starts, targets = unit(questions - theme), unit(statements - theme)
    right = np.eye(len(questions), len(statements))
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
    embedder = LocalEmbedder(catalog.EMBEDDER, catalog.MULTILINGUAL_EMBEDDER)
    pairs = [line.split("\t") for line in _lines("questions.tsv")]
    questions, answers, remarks = (
        np.array(embedder.embed(texts), np.float32) for texts in (*zip(*pairs, strict=True), _lines("passing.txt"))
    )
    matrix = fit(questions, np.concatenate([answers, remarks]), remarks.mean(axis=0))
    np.save(WEIGHTS, np.vstack([unit(questions.mean(axis=0)), matrix]).astype(np.float16))
    print(f"Fitted on {len(pairs)} questions and {len(remarks)} passing remarks.")


def _lines(name: str) -> list[str]:
    return (EXAMPLES / name).read_text(encoding="utf-8").splitlines()


if __name__ == "__main__":
    main()
