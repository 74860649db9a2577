"""pandas and polars objects go wherever arrays do, and their labels are honoured."""

import datetime
import subprocess
import sys
from decimal import Decimal

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.text import Text
from numpy.testing import assert_allclose, assert_array_equal

import glmref
from glmref.foundations.families import FAMILIES
from glmref.interface.data import read

rng = np.random.default_rng(0)
N, NAMES = 60, ["age", "dose", "male"]
X = np.column_stack([rng.normal(size=N), rng.integers(0, 5, N), rng.integers(0, 2, N)])
Y = (rng.random(N) < 1 / (1 + np.exp(0.5 - X @ [1, 0.3, -0.5]))).astype(float)
W, OFFSET, GROUP = rng.integers(1, 4, N), rng.normal(size=N) / 10, np.arange(N) % 6
INDEX = pd.Index([f"p{i}" for i in range(N)])
PANDAS = pd.DataFrame(X, INDEX, NAMES).astype({"dose": "UInt8", "male": "boolean"})
POLARS = pl.DataFrame(X, NAMES).cast({"dose": pl.UInt8, "male": pl.Boolean})
both = pytest.mark.parametrize("frame", [PANDAS, POLARS], ids=["pandas", "polars"])


def series(frame, values, name="v"):
    """A series of the frame's library, with its index."""
    return pd.Series(values, INDEX, name=name) if frame is PANDAS else pl.Series(name, values)


def logit(X, y=Y, **config):
    return glmref.fit(X, y, "logit", intercept=True, **config)


def refused(message):
    return pytest.raises(glmref.InputError, match=message)


BINARY = [0, 1, 0, 1, 0, 1, 0, 1]
OUTCOME = [0, 1, 1, 1, 0, 0, 0, 1]
PANDAS_DTYPES = [
    *("bool", "uint8", "uint64", "float32", "object", "boolean", "Int8", "UInt64", "Float32"),
    *("bool[pyarrow]", "uint16[pyarrow]", "double[pyarrow]", "Sparse[float]", "Sparse[int]"),
]
POLARS_DTYPES = [pl.Boolean, pl.UInt8, pl.UInt64, pl.Int128, pl.Float32, pl.Decimal(10, 2)]
MAKERS = [
    *(lambda v, t=t: pd.Series(v).astype(t) for t in PANDAS_DTYPES),
    *(lambda v, t=t: pl.Series(v).cast(t) for t in POLARS_DTYPES),
    lambda v: pd.Series(map(Decimal, v)),
    lambda v: pd.Series(map(Decimal, v), dtype=pd.ArrowDtype(pa.decimal128(10, 2))),
    lambda v: pl.concat([pl.Series(v[:3]), pl.Series(v[3:])], rechunk=False),
]


@pytest.mark.parametrize("make", MAKERS)
def test_every_dtype_of_numbers(make):
    x, y, w = make(BINARY), make(OUTCOME), make([1] * 8)
    for fit in (logit(x, y, weights=w), logit(x.to_frame(), y.to_frame(), weights=w.to_frame())):
        # One success in four, against three in four.
        assert_allclose(fit.beta, [np.log(1 / 3), np.log(9)], rtol=1e-7)
        assert_allclose(fit.predict(x), 0.25 + np.array(BINARY) / 2, rtol=1e-7)


ROUTES = {
    "fit": lambda X, y, g, **k: logit(X, y, **k).beta,
    "gee": lambda X, y, g, **k: logit(X, y, method="gee", clusters=g, **k).se(),
    "lasso": lambda X, y, g, **k: logit(X, y, penalty="lasso", lam=0.02, **k).beta,
    "path": lambda X, y, g, **k: glmref.path(X, y, "logit", n_lams=4, **k).betas,
    "folds": lambda X, y, g, **k: glmref.cross_validate(X, y, "logit", folds=g, n_lams=3, **k).se,
    "stream": lambda X, y, g, **k: (
        glmref.fit_stream([{"X": X, "y": y, **k}], "logit", method="renewable").beta
    ),
    "problem": lambda X, y, g, **k: glmref.problem(X, y, "logit", **k).score(np.ones(3)),
    **{
        f.__name__: lambda X, y, g, f=f, **k: f(X, y, [1, 0, 1], "probit", family="binomial", **k)
        for f in (
            glmref.score,
            glmref.observed_hessian,
            glmref.fisher_information,
            glmref.hessian_terms,
        )
    },
}
routes = pytest.mark.parametrize("route", ROUTES.values(), ids=list(ROUTES))


@both
@routes
def test_every_entry_point_gives_what_arrays_give(route, frame):
    y, w, offset = (series(frame, v) for v in (Y == 1, W, OFFSET))
    found = route(frame, y, series(frame, [f"g{k}" for k in GROUP]), weights=w, offset=offset)
    assert_allclose(found, route(X, Y, GROUP, weights=W, offset=OFFSET), rtol=1e-7, atol=1e-10)


@routes
def test_every_entry_point_names_a_gap_and_refuses_another_index(route):
    with refused(r"X\[4, 1\] \(row 4 \[index 'p4'\], column 'dose'\) is missing"):
        route(PANDAS.assign(dose=PANDAS.dose.mask(INDEX == "p4")), Y, GROUP)
    backwards = series(PANDAS, W)[::-1]
    with refused("index of y differs from that of X: row 0 is labelled 'p59', not 'p0'"):
        route(PANDAS, series(PANDAS, Y)[::-1], GROUP)
    with refused("index of weights differs from that of X"):
        route(PANDAS, Y, GROUP, weights=backwards)
    with refused("index of offset differs from that of y"):
        route(POLARS, series(PANDAS, Y), GROUP, offset=backwards.to_frame())


@pytest.mark.parametrize("route", ["gee", "folds"])
@pytest.mark.parametrize("design", [X, PANDAS, POLARS], ids=["array", "pandas", "polars"])
def test_labels_for_rows_must_share_the_index(route, design):
    y = series(PANDAS, Y)
    with refused("index of (clusters|folds) differs"):
        ROUTES[route](design, y, series(PANDAS, GROUP)[::-1])
    with refused(r"\[7\] \(row 7 \[index 'p7'\], column 'site'\) is missing"):
        ROUTES[route](design, y, pl.DataFrame({"site": [*GROUP[:7], None, *GROUP[8:]]}))


@pytest.mark.parametrize("route", ["gee", "folds"])
@pytest.mark.parametrize(
    "make",
    [
        lambda ids: pd.Series(ids, dtype="Int64"),
        lambda ids: pd.DataFrame({"id": pd.array(ids, dtype="Int64")}),
        pl.Series,
        lambda ids: pl.Series(ids).cast(pl.String).cast(pl.Categorical).to_frame(),
    ],
)
def test_long_identifiers_are_not_rounded_together(route, make):
    ids, w = [None, *(2**60 + int(k) for k in GROUP[1:])], np.arange(N) > 0
    found = ROUTES[route](X, Y, make(ids), weights=w)
    assert_allclose(found, ROUTES[route](X, Y, GROUP, weights=w), rtol=1e-9)


@both
def test_two_columns_of_counts(frame):
    counts = {"dead": [1, 3], "alive": [3, 1]}
    fit = logit([0, 1], type(frame)(counts))
    assert_allclose(fit.beta, [np.log(1 / 3), np.log(9)], rtol=1e-7)
    assert ("Response", "dead against alive") in fit.summary().facts
    with refused(r"y\[1, 1\] \(row 1, column 'alive'\) is missing"):
        logit([0, 1], type(frame)(counts | {"alive": [3, None]}))


GAPS = [
    *(pd.Series([1, None, 0], dtype=t) for t in ("float", "Int64", "boolean", "double[pyarrow]")),
    *(pd.Series([1, gap, 0], dtype=object) for gap in (None, pd.NA, pd.NaT, np.ma.masked)),
    pd.Series([Decimal(1), None, Decimal(0)], dtype=pd.ArrowDtype(pa.decimal128(5, 1))),
    *(pl.Series([1, None, 0]).cast(t) for t in POLARS_DTYPES),
    pl.Series([1, np.nan, 0.0], strict=False),
]


@pytest.mark.parametrize("column", GAPS)
@pytest.mark.parametrize("name", ["X", "y", "weights", "offset"])
def test_a_missing_value_is_named_and_matters_only_with_weight(name, column):
    arguments = {"X": [1, 2, 3], "y": [2, 5, 1], "link": "identity", name: column.rename("a")}
    with refused(rf"^{name}\[1(, 0)?\] \(row 1, column 'a'\) is missing"):
        glmref.fit(**arguments)
    if name != "weights":
        filled = glmref.fit(**arguments | {name: [1, 7, 0]}, weights=[1, 0, 1])
        assert_allclose(glmref.fit(**arguments, weights=[1, 0, 1]).beta, filled.beta)


DAY = datetime.date(2020, 1, 2)
TEXT = r"X\[1, 1\] \(row 1.*column 'c'\) is 'Oslo'.*glmref.fit_formula"
FACTOR = "Column 'c' of X is categorical.*glmref.fit_formula"
TIME = r"X\[1, 1\] \(row 1.*column 'c'\) is .*Convert dates and times"


@pytest.mark.parametrize(
    ("column", "message"),
    [
        *((pd.Series([None, "Oslo"], dtype=t), TEXT) for t in ("object", "string", "str")),
        (pd.Series([None, "Oslo"], dtype=pd.ArrowDtype(pa.string())), TEXT),
        (pl.Series([None, "Oslo"]), TEXT),
        (pd.Series(["1", "n/a"]), r"X\[1, 1\].* is 'n/a'.*from text to numbers"),
        (pl.Series(["1", "2"]), r"X\[0, 1\].* is '1'.*from text to numbers"),
        (pd.Series([1, 2], dtype="category"), FACTOR),
        (pd.Series([1, 2], dtype=pd.ArrowDtype(pa.dictionary(pa.int8(), pa.int64()))), FACTOR),
        (pl.Series(["1", "2"], dtype=pl.Categorical), FACTOR),
        (pl.Series(["a", "b"], dtype=pl.Enum(["a", "b"])), FACTOR),
        (pd.to_datetime(pd.Series([None, DAY])), TIME),
        (pd.to_datetime(pd.Series([None, DAY]), utc=True), TIME),
        (pd.Series([None, DAY], dtype="date32[pyarrow]"), TIME),
        (pd.Series([None, 1], dtype="timedelta64[ns]"), TIME),
        (pd.Series([1, 1], dtype="timedelta64[ns]"), r"X\[0, 1\].*Convert dates and times"),
        (pl.Series([None, DAY]), TIME),
        (pl.Series([None, datetime.timedelta(1)]), TIME),
        (pl.Series([None, None]), r"X\[0, 1\].*'c'\) is missing"),
        (pl.Series([[1], [2]]), r"'c'\) is \[1\], not a real number"),
        (pl.Series([{"a": 1}, {"a": 2}]), r"'c'\) is \{'a': 1\}, not a real number"),
        (pd.Series([1j, 2]), r"'c'\) is .*1j.*, not a real number"),
    ],
)
def test_a_column_that_is_not_of_numbers_is_named(column, message):
    frame = (pd if isinstance(column, pd.Series) else pl).DataFrame({"a": [1, 0], "c": column})
    with refused(message):
        glmref.fit(frame, [1, 2], "identity")
    with refused(message):
        glmref.fit(np.eye(2), [1, 2], "identity").predict(frame)


@both
def test_a_response_of_words(frame):
    with refused(r"column 'smokes'\) is 'yes'.*pass y == 'yes'"):
        logit(frame, series(frame, ["yes", "no"] * 30, "smokes"))


def test_a_name_is_no_substitute_for_a_column():
    with refused("y is 'male', but must hold numbers"):
        logit(PANDAS, "male")


def test_a_polars_series_of_arrays_is_a_matrix():
    assert_allclose(logit(pl.Series("rows", X)).beta, logit(X).beta)


@pytest.mark.parametrize("library", [pd, pl])
def test_a_stream_of_the_response_alone(library):
    batch = library.DataFrame({"y": [1, 2, 3]})
    fit = glmref.fit_stream([batch], "log", intercept=True, method="renewable", response="y")
    assert_allclose(fit.beta, [np.log(2)])


def test_other_errors_give_the_rows_label():
    frame = pd.DataFrame(
        {"a": [1, 0, 2]}, pd.to_datetime(["2020-01-01", "2020-01-05", "2021-01-01"])
    )
    with refused(r"Row 1 \[index 2020-01-05.*\] of X is all zeros"):
        glmref.fit(frame, [1, 2, 3], "identity", family="poisson")
    with refused(r"beta gives row 1 \[index 2020-01-05.*\] eta = 0"):
        glmref.score(frame, [1, 2, 3], [1], "identity", family="poisson")
    with refused(r"y\[2\] \(row 2 \[index \('b', 1\)\]\) is -3"):
        y = pd.Series({("a", 1): 1, ("a", 2): 2, ("b", 1): -3})
        glmref.fit([1, 2, 3], y, "log", family="poisson")


@pytest.mark.parametrize(
    "call",
    [
        lambda lazy: logit(lazy),
        lambda lazy: logit(X, lazy),
        lambda lazy: glmref.fit(X, lazy, "log"),
        lambda lazy: logit(X, weights=lazy),
        lambda lazy: logit(X, method="gee", clusters=lazy),
        lambda lazy: logit(X).predict(lazy),
        lambda lazy: glmref.GroupLasso(lazy),
        lambda lazy: glmref.cross_validate(X, Y, "logit", folds=lazy),
        lambda lazy: glmref.fit_stream([lazy], "logit", method="sgd", response="male"),
        lambda lazy: glmref.fit_stream([(lazy, Y)], "logit", method="sgd"),
    ],
)
@pytest.mark.filterwarnings("error")
def test_a_lazy_frame_must_be_collected(call):
    with refused(r"Call its collect\(\)"):
        call(POLARS.lazy())


def test_an_arrow_table_is_pointed_to_a_frame():
    with refused("to_pandas"):
        logit(POLARS.to_arrow())


RESULTS = {
    "fit": logit,
    "lasso": lambda X: logit(X, penalty="lasso", lam=0.01),
    "debiased": lambda X: logit(X, method="debiased-lasso", lam=0.05),
    "path": lambda X: glmref.path(X, Y, "logit", n_lams=3),
    "validation": lambda X: glmref.cross_validate(X, Y, "logit", n_lams=3, folds=2),
    "stream": lambda X: glmref.fit_stream([(X, Y)], "logit", method="renewable"),
}


@both
@pytest.mark.parametrize("make", RESULTS.values(), ids=list(RESULTS))
def test_predict_goes_by_name(make, frame):
    result = make(frame)
    expected = result.predict(X)
    for new in (
        PANDAS.assign(city="Oslo", gap=np.nan).iloc[:, ::-1],
        POLARS.with_columns(day=DAY).select("male", "day", "age", "dose"),
    ):
        assert_allclose(result.predict(new), expected, rtol=1e-12)
        with refused("no column named 'dose'"):
            result.predict(new[["male", "age"]])
    row = PANDAS.assign(city="Oslo").iloc[5, ::-1]
    assert_allclose(result.predict(row), expected[..., 5:6], rtol=1e-12)
    assert_allclose(result.predict(pl.Series("row", X[5])), expected[..., 5:6], rtol=1e-12)
    assert result.predict(frame[:0]).shape == expected[..., :0].shape
    with refused(r"row 0 \[index 'p9'\], column 'age'\) is missing"):
        result.predict(PANDAS[9:].assign(age=None))


def test_the_offset_of_new_rows_must_share_their_index():
    with refused("index of offset differs"):
        logit(PANDAS, offset=OFFSET).predict(PANDAS, offset=series(PANDAS, OFFSET)[::-1])


@both
def test_a_series_gives_its_name(frame):
    fit = logit(frame["age"])
    assert fit.names == ("intercept", "age")
    assert_allclose(fit.predict(frame), fit.mu)
    assert_allclose(fit.predict(PANDAS.iloc[3]), fit.mu[3:4])
    with refused("no column named 'age'"):
        fit.predict(frame["dose"])


@both
def test_names_only_relabel(frame):
    for names in (["A", "B", "C"], NAMES[::-1]):
        fit = logit(frame, names=names)
        assert fit.names[1:] == tuple(names)
        assert_allclose(fit.predict(frame[NAMES[::-1]]), fit.mu)
    for design in (frame, X):
        fit = logit(design, names=["A", "B", "C"])
        assert_allclose(fit.predict(pd.DataFrame(X[:, ::-1], columns=["C", "B", "A"])), fit.mu)


@pytest.mark.parametrize(
    ("labels", "names"),
    [
        ([2, 0, 1], ("2", "0", "1")),
        (pd.MultiIndex.from_tuples([("a", "min"), ("a", 2), ("b", "")]), ("a.min", "a.2", "b")),
        ([True, None, 1.5], ("True", "None", "1.5")),
    ],
)
def test_labels_that_are_not_strings(labels, names):
    frame = pd.DataFrame(X, columns=labels)
    fit = logit(frame)
    assert fit.names[1:] == names
    assert_allclose(fit.predict(frame.iloc[:, ::-1]), fit.mu)
    stream = glmref.fit_stream([frame], "logit", method="sgd", response=names[2])
    assert stream.names == names[:2]


def test_repeated_labels_are_never_guessed_between():
    frame = pd.DataFrame(X, columns=["a", "a", "b"])
    fit = logit(frame)
    assert_allclose(fit.predict(frame), fit.mu)
    for new in (frame.iloc[:, ::-1], frame.iloc[:, 1:]):
        with refused("Several columns are named 'a'"):
            fit.predict(new)


@both
def test_values_for_each_column(frame):
    def configs(wrap):
        yield {"penalty": "lasso", "penalty_factor": wrap([1, 0, 2])}
        yield {"penalty": glmref.AdaptiveLasso(wrap([1, 3, 2]))}
        yield {"penalty": glmref.GroupLasso(wrap(["u", "v", "u"]))}
        yield {"penalty": "ridge", "start": wrap([1, 0, 1]), "max_iter": 0}

    def beta(X, config):
        return glmref.fit(X, Y, "logit", lam=0.02, **config).beta

    expected = [beta(X, config) for config in configs(list)]
    for wrap in (lambda v: pd.Series(v, NAMES), pd.Series, pd.DataFrame, pl.Series, pl.DataFrame):
        assert_allclose([beta(frame, config) for config in configs(wrap)], expected, atol=1e-8)
    for config in configs(lambda v: pd.DataFrame(v, NAMES[::-1])):
        with refused("label 'male' in the place of the column 'age'"):
            beta(frame, config)
    with refused("beta has the label 'male'"):
        glmref.score(frame, Y, pd.Series(0, NAMES[::-1]), "logit", family="binomial")


def test_integer_labels_in_another_order_are_refused_too():
    factors = pd.Series([1, 0, 2])
    for frame, given_factors in (
        (pd.DataFrame(X), factors[::-1]),
        (pd.DataFrame(X)[[2, 1, 0]], factors),
    ):
        with refused("in the place of the column"):
            logit(frame, penalty="lasso", lam=0.1, penalty_factor=given_factors)


@pytest.mark.parametrize("library", [pd, pl])
def test_batches_may_change_the_order_of_their_columns(library):
    def stream(batches, **config):
        return glmref.fit_stream(batches, "logit", method="renewable", **config).beta

    counts = np.column_stack([Y * W, 3 - Y * W])
    expected = stream([(X[:30], counts[:30]), (X[30:], counts[30:])])
    frame = library.DataFrame(dict(zip([*NAMES, "yes", "no"], [*X.T, *counts.T], strict=True)))
    head, tail = frame[:30], frame[30:][["no", "male", "yes", "dose", "age"]]
    assert_allclose(stream([head, frame[:0], tail], response=["yes", "no"]), expected)
    pairs = [(head[NAMES], head[["yes", "no"]]), (tail[NAMES[::-1]], tail[["no", "yes"]])]
    assert_allclose(stream(pairs), expected)


def test_names_stay_text_in_plots_and_html():
    names, response = ["_hidden", r"$\bad{$", "<b>x</b>"], r"$\y$<i>"
    frame = pd.DataFrame(X, [rf"$\r{i}$" for i in range(N)], names)
    fit = logit(frame, pd.Series(Y, frame.index, name=response))
    html = fit.summary()._repr_html_()
    assert "&lt;b&gt;x&lt;/b&gt;" in html
    assert r"$\y$&lt;i&gt;" in html
    worst = frame.index[fit.influence().cooks_distance.argmax()]
    lone = glmref.fit(frame.assign(own=np.arange(N) == 7), X[:, 0] ** 2, "identity")
    for result, words in (
        (fit, [response, worst]),
        (lone, [r"row 7: $\r7$"]),
        (glmref.path(frame, Y, "logit", n_lams=5), names),
    ):
        figure = result.plot()
        figure.draw_without_rendering()  # which would fail on any of these as mathematics
        shown = " ".join(text.get_text() for text in figure.findobj(Text))
        plt.close(figure)
        assert all(word in shown for word in words)


def test_a_frame_is_copied_once_and_never_shared():
    tall = np.random.default_rng(1).normal(size=(6000, 3))
    plain = pd.DataFrame(tall, copy=False)
    for frame, owned in (
        (tall, False),
        (plain, False),
        (plain[:50], False),
        (plain.astype("float32"), True),
        (plain.astype({0: int}), True),
        (plain.astype("Float64"), True),
        (pl.DataFrame(tall), True),
    ):
        data = read(frame, np.zeros(len(frame)), FAMILIES["gaussian"], None, None)
        assert data.owned == owned
        assert np.shares_memory(data.X, tall) != owned
        if data.padded is not None:
            assert np.shares_memory(data.padded, data.X)
            assert_array_equal(data.padded, np.column_stack([np.ones(len(frame)), data.X]))
    fit = glmref.fit(plain, tall @ [1, 2, 3], "identity")
    expected, tall[:] = tall @ [1, 2, 3], 0
    assert_allclose(fit.mu, expected, atol=1e-9)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from(PANDAS_DTYPES), min_size=1, max_size=5),
    st.sampled_from([1, 7, 5000]),
    st.integers(0, 99),
)
def test_any_mixture_of_dtypes_keeps_every_value_in_its_place(dtypes, n, seed):
    values = np.random.default_rng(seed).integers(0, 2, (n, len(dtypes)))
    frame = pd.DataFrame(values).astype(dict(enumerate(dtypes)))
    assert_array_equal(glmref.problem(frame, np.zeros(n), "identity").X, values)


def test_polars_needs_neither_pandas_nor_pyarrow():
    program = """
import sys
sys.modules["pandas"] = sys.modules["pyarrow"] = None
import glmref
glmref.fit([1, 2, 3], [1, 2, 4], "identity").predict([4])
assert "polars" not in sys.modules and "scipy.sparse" not in sys.modules
import polars as pl
frame = pl.DataFrame({"a": [True, False] * 4, "y": [1, 2, 3, 4] * 2, "id": list("uuvvwwxx")})
X = frame.select("a", b=pl.col("y").cast(pl.Decimal(5, 1)))
gee = {"method": "gee", "clusters": frame["id"]}
fit = glmref.fit(X[["a"]], frame["y"], "identity", intercept=True, **gee)
glmref.fit_stream([X], "identity", method="sgd", response="b")
print(fit.names, fit.predict(frame[:2]).round(6))
"""
    output = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert output.strip() == "('intercept', 'a') [2. 3.]"
