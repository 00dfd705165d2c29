"""The benchmark's data sets. Each is written once to bench/work, so that a contender only has to load it."""

import gzip
import os
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp

WORK = Path(__file__).parent / "work"
FASHION = Path(os.environ.get("FASHION_MNIST", "/usr/share/datasets/fashion-mnist"))
WORDS = Path(os.environ.get("WORD_VECTORS", ""))
WORDNET = Path(os.environ.get("WORDNET_NOUNS", "/usr/share/wordnet/data.noun"))
MINI_LM = "Xenova/all-MiniLM-L6-v2"


class MissingData(Exception):
    """The source of a data set is not on this machine."""


def source(name: str, file: str) -> Path:
    path = Path(os.environ.get("NEMBED_DATA", "")) / name / file
    if not path.exists():
        raise MissingData(f"set NEMBED_DATA to a folder that holds {name}/{file}")
    return path


def pixels() -> tuple[Any, Any]:
    """Fashion-MNIST's training then test images, divided by 255."""
    if not FASHION.exists():
        raise MissingData(
            "install Debian's dataset-fashion-mnist, or set FASHION_MNIST to its four files' folder"
        )

    def read(kind: str, header: int) -> Any:
        files = (
            gzip.decompress((FASHION / f"{part}-{kind}-ubyte.gz").read_bytes()) for part in ("train", "t10k")
        )
        return np.concatenate([np.frombuffer(file, np.uint8, offset=header) for file in files])

    return read("images-idx3", 16).reshape(-1, 784) / np.float32(255), read("labels-idx1", 8)


def fashion() -> tuple[Any, Any]:
    """The pixels, centered and reduced to 50 principal components."""
    images, labels = pixels()
    images = images - images.mean(axis=0, dtype=float)
    axes = np.linalg.eigh(images.T @ images).eigenvectors[:, :-51:-1]
    return (images @ axes).astype(np.float32), labels


def words() -> tuple[Any, Any]:
    """The word vectors of spaCy's en_core_web_lg, shuffled. They have no labels."""
    if not WORDS.is_file():
        raise MissingData(
            "set WORD_VECTORS to vocab/vectors of conda-forge's spacy-model-en_core_web_lg 3.8.0"
        )
    vectors = np.random.default_rng(0).permutation(np.load(WORDS))
    return vectors, np.zeros(0, int)


def sentences(count: int = 60_000) -> tuple[Any, Any]:
    """Definitions of WordNet's nouns, embedded by all-MiniLM-L6-v2, with their WordNet classes."""
    if not WORDNET.exists():
        raise MissingData("install Debian's wordnet-base, or set WORDNET_NOUNS to WordNet's data.noun")
    from huggingface_hub import hf_hub_download
    from onnxruntime import InferenceSession
    from tokenizers import Tokenizer

    entries = [line for line in WORDNET.read_text().splitlines() if not line.startswith(" ")]
    entries = [entries[row] for row in np.random.default_rng(0).permutation(len(entries))[:count]]
    model = InferenceSession(hf_hub_download(MINI_LM, "onnx/model.onnx"))
    tokenizer = Tokenizer.from_file(hf_hub_download(MINI_LM, "tokenizer.json"))
    tokenizer.no_padding()
    tokens = [tokenizer.encode(entry.partition("| ")[2].partition(";")[0]).ids for entry in entries]
    vectors, lengths = np.zeros((len(tokens), 384), np.float32), np.array([len(ids) for ids in tokens])
    # Sentences of one length need no padding.
    for length in np.unique(lengths):
        same = np.flatnonzero(lengths == length)
        for rows in np.array_split(same, len(same) // 64 + 1):
            ids = np.array([tokens[row] for row in rows])
            given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}
            vectors[rows] = model.run(None, given)[0].mean(axis=1)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors, np.array([int(entry.split()[1]) for entry in entries])


def metric(name: str) -> str:
    return "cosine" if name.startswith(("words", "sentences")) else "euclidean"


def real(name: str) -> tuple[Any, Any]:
    labels = np.unique(source(name, "labels.txt").read_text().splitlines(), return_inverse=True)[1]
    if name == "cytof_multicenter":
        return np.load(source(name, "X.npz"))["X"].astype(np.float32), labels
    return sp.load_npz(source(name, "counts.npz")).astype(np.float32), labels


def cells(count: int, parent: str = "pbmc_facs") -> tuple[Any, Any]:
    """Poisson draws from random mixtures of three real cells of one class."""
    counts, labels = real(parent)
    rng = np.random.default_rng(0)
    by_class, sizes = np.argsort(labels, kind="stable"), np.bincount(labels)
    classes = rng.choice(labels, count)
    parents = by_class[
        (np.cumsum(sizes) - sizes)[classes, None] + rng.integers(sizes[classes, None], size=(count, 3))
    ]
    shares = rng.dirichlet(np.ones(3), count).astype(np.float32)
    offsets = np.arange(0, 3 * count + 1, 3, dtype=np.int32)
    mixtures = sp.csr_matrix((shares.ravel(), parents.ravel(), offsets), shape=(count, len(labels)))
    blocks = []
    for first in range(0, count, 5000):
        block = mixtures[first : first + 5000] @ counts
        block.data = rng.poisson(block.data).astype(np.float32)
        block.eliminate_zeros()
        block.sort_indices()
        blocks.append(block)
    return sp.vstack(blocks, format="csr"), classes


def prepare(name: str) -> None:
    """Writes the data set `name`, or `name:rows` for its first rows, unless that is done."""
    if (WORK / f"{name}.labels.npy").exists():
        return
    base, _, rows = name.partition(":")
    makers = {maker.__name__: maker for maker in (fashion, pixels, words, sentences)}
    makers["cells"] = lambda: cells(int(rows))
    if rows:
        makers["sentences"] = lambda: sentences(int(rows))
    data, labels = makers[base]() if base in makers else real(base)
    if rows and base != "cells":
        data, labels = data[: int(rows)], labels[: int(rows)]
    WORK.mkdir(exist_ok=True)
    if sp.issparse(data):
        sp.save_npz(WORK / f"{name}.npz", data, compressed=False)
    else:
        np.save(WORK / f"{name}.npy", data)
    np.save(WORK / f"{name}.labels.npy", labels)


def load(name: str) -> Any:
    dense = WORK / f"{name}.npy"
    return np.load(dense) if dense.exists() else sp.load_npz(WORK / f"{name}.npz")


def labels_of(name: str) -> Any:
    return np.load(WORK / f"{name}.labels.npy")
