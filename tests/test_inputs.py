"""Every kind of array gives the map of the clean one, and stays as it was."""

import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from numpy.testing import assert_array_equal

import nembed
from nembed import PSNE, TSNE, UMAP


def read_only(X):
    X = X.copy()
    X.flags.writeable = False
    return X


def unaligned(X):
    return np.frombuffer(b"\0" + X.tobytes(), X.dtype, offset=1).reshape(X.shape)


def untidy(X, dtype):
    """Each row backwards, with every entry split in two, after a stored zero."""
    rows = [[(0, 0), *((j, part) for j in np.flatnonzero(x)[::-1] for part in (1, x[j] - 1))] for x in X]
    indices, values = np.concatenate(rows).T
    offsets = np.cumsum([0, *map(len, rows)])
    return sp.csr_matrix((values.astype(dtype), indices.astype(np.int32), offsets), X.shape)


def wide_indices(X):
    X = sp.csr_array(X)
    X.indices, X.indptr = X.indices.astype(np.int64), X.indptr.astype(np.int64)
    return X


KINDS = {
    "read-only": read_only,
    "strided": lambda X: np.repeat(X, 2, axis=1)[:, ::2],
    "reversed": lambda X: X[::-1].copy()[::-1],
    "fortran": np.asfortranarray,
    "unaligned": unaligned,
    "big-endian": lambda X: X.astype(">f4"),
    **{
        name: lambda X, name=name: X.astype(name)
        for name in ("float16", "float64", "uint8", "int64", "object")
    },
    "matrix": lambda X: sp.csr_matrix(X).todense(),
    "masked": np.ma.masked_invalid,
    "lists": np.ndarray.tolist,
    "frame": pd.DataFrame,
    "nullable frame": lambda X: pd.DataFrame(X).astype("Int64"),
    "sparse frame": lambda X: pd.DataFrame(X).astype(pd.SparseDtype(float, 0)),
    **{kind.__name__: kind for kind in (sp.csr_matrix, sp.csc_matrix, sp.coo_array, sp.lil_matrix)},
    "integer csr": lambda X: sp.csr_array(X.astype(np.int16)),
    "64-bit indices": wide_indices,
    "untidy float32 csr": lambda X: untidy(X, np.float32),
    "untidy float64 csr": lambda X: untidy(X, np.float64),
    "repeated coo": lambda X: untidy(X, np.int64).tocoo(),
}


def contents(X):
    if isinstance(X, pd.DataFrame):
        return X.to_csv()
    return (
        [X.data.tobytes(), X.indices.tobytes()] if sp.issparse(X) and X.format == "csr" else pickle.dumps(X)
    )


def test_every_kind_of_array_gives_the_same_map(method, counts, tmp_path):
    model = method().fit(counts)
    new = counts[:9] * 2
    placed = model.transform(new)
    for name, convert in KINDS.items():
        X = convert(counts)
        before = contents(X)
        assert_array_equal(method().fit_transform(X), model.embedding_, name)
        assert contents(X) == before, name
        assert_array_equal(model.transform(convert(new)), placed, name)
    np.save(tmp_path / "X.npy", counts)
    assert_array_equal(method().fit_transform(np.load(tmp_path / "X.npy", mmap_mode="r")), model.embedding_)
    assert_array_equal(method().fit_transform(counts > 0), method().fit_transform(np.sign(counts)))


@pytest.mark.parametrize("convert", [np.asarray, np.float64, sp.csr_matrix])
def test_a_usable_layout_is_not_copied_on_the_way_in(convert, draw):
    counts = np.tile(draw(300)[0], 30)
    X, model = convert(counts), TSNE(max_iter=1)
    tracemalloc.start()
    model.fit(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < counts.nbytes / 10


def test_the_model_does_not_follow_later_changes_to_x(method, counts):
    model, new = method().fit(counts), counts[:5] + 1
    before = model.transform(new)
    counts[:] = 0
    model.embedding_[:] = 0
    assert_array_equal(model.transform(new), before)


def test_large_integers_keep_their_differences(counts):
    indices, distances = nembed.neighbors(counts.astype(np.int64) + 10**9, 5)
    assert_array_equal(distances, nembed.neighbors(counts, 5)[1])
    assert indices.dtype == np.int32


@pytest.mark.parametrize("value", [np.nan, np.inf])
@pytest.mark.parametrize("convert", [np.asarray, sp.csc_matrix])
def test_a_bad_value_is_located(method, counts, value, convert):
    counts[17, 3] = value
    with pytest.raises(ValueError, match="sample 17, feature 3"):
        method().fit(convert(counts))


def test_a_frames_bad_value_is_named(counts):
    counts[17, 3] = -1
    with pytest.raises(ValueError, match=r"sample 17, feature 3.*row cell17, column gene3"):
        PSNE().fit(pd.DataFrame(counts, index=[f"cell{i}" for i in range(200)]).add_prefix("gene"))


@pytest.mark.parametrize(
    ("X", "error", "message"),
    [
        (None, TypeError, "must be an array"),
        ("counts.csv", TypeError, "must be an array"),
        ({"a": [1, 2]}, TypeError, "must be an array"),
        (np.ones(5), ValueError, "2D"),
        (np.ones((3, 3, 3)), ValueError, "dim 3"),
        (np.ones((1, 5)), ValueError, "at least 2 samples"),
        (np.ones((5, 0)), ValueError, "0 feature"),
        (np.eye(3) * 1j, ValueError, "Complex"),
        (np.ma.masked_equal(np.eye(3), 1), ValueError, "sample 0, feature 0"),
        (pd.DataFrame({"kind": ["a", "b"]}), ValueError, "no column of numbers"),
        (sp.eye(3) * 1e-60, ValueError, "rescale"),
    ],
)
def test_bad_input_is_explained(X, error, message):
    with pytest.raises(error, match=message):
        UMAP().fit(X)


def test_a_job_too_large_for_memory_is_refused():
    with pytest.raises(MemoryError, match="needs about"):
        TSNE(method="exact").fit(np.arange(2e6, dtype=np.float32)[:, None])


def test_neighbors_in_any_form_give_the_same_graph():
    X = np.random.default_rng(0).normal(size=(150, 5)).astype(np.float32)
    indices, distances = nembed.neighbors(X, 14)
    own = np.arange(150)[:, None]
    with_self = np.hstack([own, indices]), np.hstack([0 * own, distances]), None
    with_gaps = np.hstack([indices[:, ::-1], 0 * own - 1]), np.hstack([distances[:, ::-1], own + np.inf])
    graph = sp.csr_matrix((distances.ravel(), indices.ravel(), np.arange(151) * 14))
    expected = UMAP().fit(X).graph_
    for given in [(indices, distances), with_self, with_gaps, graph, (None, None, None)]:
        assert abs(UMAP(precomputed_knn=given).fit(X).graph_ - expected).max() < 1e-5
    assert abs(UMAP(metric="precomputed").fit(graph).graph_ - expected).max() < 1e-5
    assert abs(UMAP(precomputed_knn=nembed.neighbors(X[:, :2], 14)).fit(X).graph_ - expected).max() > 0.5


def test_the_columns_of_a_frame_of_distances_are_matched_to_its_rows():
    pd = pytest.importorskip("pandas")
    points = np.random.default_rng(0).normal(size=(60, 3))
    names = [f"s{row}" for row in range(60)]
    frame = pd.DataFrame(np.linalg.norm(points[:, None] - points, axis=2), names, names)
    model = UMAP(metric="precomputed", n_epochs=10)
    with pytest.warns(UserWarning, match="order of its rows"):
        layout = model.fit_transform(frame[sorted(names)])
    assert np.array_equal(layout, model.fit_transform(frame))


def test_a_categorical_column_of_numbers_is_no_feature():
    pd = pytest.importorskip("pandas")
    frame = pd.DataFrame({"x": np.arange(60.0), "cluster": pd.Categorical(np.arange(60) % 3 * 100)})
    with pytest.warns(UserWarning, match="read as labels, not features: cluster"):
        assert UMAP().fit(frame).feature_names_in_.tolist() == ["x"]
