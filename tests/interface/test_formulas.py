"""A formula gives R's model or a clear error, and means the same in new data."""

import json
import pickle
from decimal import Decimal
from math import log  # noqa: F401 (a formula's log must not be this one)
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import glmref
from glmref import InputError, fit_formula

R = json.loads((Path(__file__).parents[1] / "reference" / "formulas.json").read_text())
pytestmark = pytest.mark.filterwarnings("ignore:bs.. extrapolates")
DATA, NEW = pd.DataFrame(R["data"]), pd.DataFrame(R["new"])
X = np.column_stack([DATA.x, DATA.a == "mid", DATA.a == "top"])


def linear(formula, data=DATA, **config):
    return fit_formula(formula, data, "identity", **config)


def halve(x):
    return x / 2


@pytest.mark.parametrize("stored", R["fits"], ids=lambda stored: stored["formula"])
def test_against_r(stored):
    data = DATA[stored["columns"] or DATA.columns]
    model = {key: stored[key] for key in ("link", "family", "weights")}
    fit = fit_formula(stored["formula"], data, **model, tol=1e-12)
    assert len(fit.beta) == fit.df == stored["rank"]
    assert_allclose(
        [fit.deviance, fit.null_deviance], [stored["deviance"], stored["null_deviance"]]
    )
    assert_allclose(pickle.loads(pickle.dumps(fit)).predict(NEW), stored["new"], rtol=1e-6)
    if stored["beta"]:
        assert_allclose(fit.beta, stored["beta"], rtol=1e-6)
        assert_allclose(fit.se(), stored["se"], rtol=1e-6)


CONTAINERS = {
    "dict": lambda frame: frame.to_dict("list"),
    "arrays": lambda frame: {name: np.array(list(frame[name])) for name in frame},
    "polars": lambda frame: pl.DataFrame(frame.to_dict("list")),
    "polars factors": lambda frame: pl.DataFrame(frame.to_dict("list")).cast(
        {"a": pl.Enum(["low", "none", "mid", "top"]), "b": pl.Categorical, "g": pl.Int8}
    ),
    "nullable": lambda frame: frame.convert_dtypes(),
    "objects": lambda frame: frame.astype(object),
    "decimals": lambda frame: frame.assign(x=[Decimal(str(x)) for x in frame.x]),
    "categories": lambda frame: frame.astype({"a": "category", "g": "category"}),
    "repeated index": lambda frame: frame.set_axis([7] * len(frame)),
}


@pytest.mark.parametrize("convert", CONTAINERS.values(), ids=CONTAINERS)
def test_every_container_gives_the_same_model(convert):
    stored = R["fits"][0]
    fit = linear(stored["formula"], convert(DATA))
    assert fit.names[:6] == (
        *("intercept", "a[T.mid]", "a[T.top]", "b[T.v]", "C(g)[T.5]", "C(g)[T.10]"),
    )
    assert_allclose(fit.beta, stored["beta"])
    assert_allclose(fit.predict(convert(NEW)), stored["new"])


RICH = linear("y ~ a*center(x) + C(g) + flag + bs(z, df=4) + poly(t, 2) + offset(sqrt(x))")


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.lists(st.integers(0, len(DATA) - 1), max_size=5))
def test_any_of_the_fitted_rows_predict_their_fitted_means(rows):
    assert_allclose(RICH.predict(DATA.iloc[rows, ::-1]), RICH.mu[rows])


def test_a_single_value_stands_for_every_row():
    assert_allclose(RICH.predict(DATA.iloc[3]), RICH.mu[[3]])
    assert_allclose(RICH.predict({**DATA.iloc[3], "a": [DATA.a[3]] * 2}), RICH.mu[[3, 3]])


def test_levels_keep_their_order_and_unused_ones_are_dropped():
    data = DATA.assign(a=pd.Categorical(DATA.a, ["none", "top", "mid", "low"]))
    fit, means = linear("y ~ a", data), DATA.groupby("a").y.mean()
    assert fit.names == ("intercept", "a[T.mid]", "a[T.low]")
    assert_allclose(fit.beta, [means.top, means.mid - means.top, means.low - means.top])
    with pytest.raises(InputError, match="a is 'none' in row 0"):
        fit.predict({"a": ["none"]})


def test_whole_numbers_neither_wrap_around_nor_merge():
    data = DATA.assign(k=(DATA.g * 10).astype("int8"), label=2**60 + DATA.g)
    expected = np.polyfit((DATA.g * 10.0) ** 10 / 1e20, DATA.y, 1)[::-1] / [1, 1e20]
    assert_allclose(linear("y ~ I(k**10)", data).beta, expected)
    assert_allclose(linear("y ~ C(label)", data).beta, linear("y ~ C(g)").beta)


def test_awkward_names():
    names = {"y": "yield", "x": "Sepal.Length", "z": "a ~ b^2", "t": "scale", "a": "C"}
    formula = "yield ~ log(Sepal.Length) + abs(`a ~ b^2`) + scale(scale) + C(C) + Q('a ~ b^2')"
    fit, plain = (
        linear(formula, DATA.rename(columns=names)),
        "y ~ log(x) + abs(z) + scale(t) + a + z",
    )
    assert_allclose(fit.predict(NEW.rename(columns=names)), linear(plain).predict(NEW))


@pytest.mark.parametrize("names", [[0, 1, 2], ["1", "x", "x:1"], ["Intercept", "2", "offset(x)"]])
def test_no_column_is_mistaken_for_a_term(names):
    data = DATA[["y", "x", "z", "t"]].set_axis(["y", *names], axis=1)
    design = np.column_stack([np.ones(len(data)), data[names]])
    for formula, first in [("y ~ .", 0), ("y ~ . - 1", 1)]:
        fit = linear(formula, data)
        assert fit.names == ("intercept", *map(str, names))[first:]
        assert_allclose(fit.beta, np.linalg.lstsq(design[:, first:], data.y)[0])
    assert len(linear("y ~ .^2", data).beta) == 7


def test_a_column_named_like_an_expression_is_another_variable():
    fit = linear("y ~ `log(x)` + log(x)", DATA.assign(**{"log(x)": DATA.z}))
    assert_allclose(fit.beta, linear("y ~ z + log(x)").beta)


@pytest.mark.parametrize(
    ("nested", "terms"),  # as R's terms() expands them
    [
        ("x %in% a", "x:a"),
        ("(x + z) %in% (a + b)", "x:a:b + z:a:b"),
        ("z * x %in% a", "z + x:a + z:x:a"),
    ],
)
def test_nesting_adds_no_term_for_the_outer_factor(nested, terms):
    fit, expected = linear(f"y ~ {nested}"), linear(f"y ~ {terms}")
    assert fit.names == expected.names
    assert_allclose(fit.beta, expected.beta)


def test_a_series_that_a_function_reaches_is_paired_by_label():
    data = DATA.sample(frac=1, random_state=0)

    def rate(x):
        return x / data.t

    fit = fit_formula("y ~ rate(x)", data, "identity")
    assert_allclose(fit.beta, np.polyfit(DATA.x / DATA.t, DATA.y, 1)[::-1])


def test_an_expression_names_a_row_by_its_label():
    data = DATA.rename(index="p{}".format).assign(t=lambda d: d.t.where(d.index != "p4", 0))
    with pytest.raises(InputError, match=r"-inf in row 4 \[index 'p4'\]"):
        linear("y ~ log(t)", data)


def test_the_callers_names_are_used_and_frozen():
    knots, power, unpicklable = [3.0, 6.0], 2, (k for k in ())  # noqa: F841
    fit = fit_formula("y ~ bs(x, knots=knots) + halve(np.abs(z)**power)", DATA, "identity")
    knots[0], power = 5.0, 3  # noqa: F841
    expected = linear("y ~ bs(x, knots=[3, 6]) + I(z**2 / 2)")
    assert_allclose(pickle.loads(pickle.dumps(fit)).predict(NEW), expected.predict(NEW))


def test_the_callers_own_function_hides_the_vocabularys():
    def scale(x):
        return 10 * x

    fit = fit_formula("y ~ scale(x)", DATA, "identity")
    assert_allclose(fit.beta, np.polyfit(10 * DATA.x, DATA.y, 1)[::-1])


def test_a_callers_variable_with_a_value_per_row_is_a_column():
    fit = fit_formula("y ~ X", DATA, "identity")
    assert_allclose(fit.beta, glmref.fit(X, DATA.y, "identity", intercept=True).beta)
    assert_allclose(fit.predict({"X": X[:2]}), fit.mu[:2])
    with pytest.raises(InputError, match="Unknown column 'X'"):
        fit.predict(DATA)
    backwards = DATA.x[::-1]  # noqa: F841
    with pytest.raises(InputError, match="index of backwards differs"):
        fit_formula("y ~ backwards", DATA, "identity")


@pytest.mark.parametrize(
    "term", ["I(x - x.mean())", "I(x / x.max())", "I(x > np.median(x))", "pd.qcut(x, 3)"]
)
def test_a_term_that_depends_on_other_rows_fits_but_does_not_predict(term):
    fit = linear(f"y ~ {term}")
    assert fit.status == "converged"
    with pytest.raises(InputError, match="depends on the other rows"):
        fit.predict(NEW)


def test_named_weights_and_offset():
    fit = fit_formula(
        "count ~ .", DATA[["count", "x", "w", "a", "z"]], "log", weights="w", offset="z"
    )
    plain = glmref.fit(X, DATA["count"], "log", weights=DATA.w, offset=DATA.z, intercept=True)
    assert_allclose(fit.beta, plain.beta)
    assert_allclose(fit.predict(DATA[["a", "z", "x"]]), plain.mu)
    with pytest.raises(InputError, match="Unknown column 'z'"):
        fit.predict(DATA[["a", "x"]])
    with pytest.raises(InputError, match="read from the new data"):
        fit.predict(DATA, offset=DATA.z)


def test_an_offset_given_as_an_array_adds_to_the_formulas():
    fit, both = linear("y ~ x + offset(t)", offset=DATA.z), linear("y ~ x + offset(t + z)")
    assert_allclose(fit.predict(NEW, offset=NEW.z), both.predict(NEW))
    assert_allclose(fit.predict(NEW, offset="z"), both.predict(NEW))
    with pytest.raises(InputError, match="need offset="):
        fit.predict(NEW)
    with pytest.raises(InputError, match="index of offset differs"):
        fit.predict(NEW, offset=NEW.z[::-1])


@pytest.mark.parametrize(
    "config",
    [
        {"penalty": "lasso", "lam": 0.05},
        {"penalty": glmref.GroupLasso([0, 1, 1]), "lam": 0.05},
        {"method": "debiased-lasso", "lam": 0.05},
        {"method": "negative-binomial"},
    ],
    ids=str,
)
def test_other_kinds_of_fit(config):
    fit = fit_formula("count ~ x + a", DATA, "log", **config)
    plain = glmref.fit(X, DATA["count"], "log", intercept=True, **config)
    assert type(fit) is type(plain)
    assert_allclose(fit.beta, plain.beta, rtol=1e-6)
    assert_allclose(fit.predict(DATA[:3]), plain.predict(X[:3]), rtol=1e-6)


def test_the_intercept_is_not_penalized():
    assert_allclose(linear("y ~ x + a", penalty="lasso", lam=99).beta, [DATA.y.mean(), 0, 0, 0])


def test_gee_with_named_clusters():
    wheeze, model = glmref.datasets.wheeze(), {"method": "gee", "correlation": "ar1"}
    data = pl.DataFrame(wheeze.columns).with_columns(pl.col("child").cast(str))
    fit = fit_formula("wheeze ~ I(age - 9) * smoke", data, "logit", clusters="child", **model)
    plain = glmref.fit(wheeze.X, wheeze.y, "logit", clusters=wheeze.columns["child"], **model)
    assert_allclose([fit.beta, fit.se()], [plain.beta, plain.se()], rtol=1e-6)


def test_tests_and_profiles():
    small, large = (fit_formula(f"ill ~ {terms}", DATA, "logit") for terms in ("x", "x + a"))
    plain = glmref.fit(X, DATA.ill == "yes", "logit", intercept=True)
    assert_allclose(small.anova(large).statistic, small.deviance - plain.deviance)
    assert_allclose(large.conf_int(method="profile"), plain.conf_int(method="profile"), rtol=1e-6)
    assert "the chance that ill is 'yes'" in str(large.summary())


def hole(name, value=None):
    return DATA.astype({name: object}).assign(
        **{name: lambda d: d[name].where(d.index != 4, value)}
    )


REFUSALS = [
    ("y ~ x", hole("x"), {}, "'x' is missing .* in row 4"),
    ("y ~ I(x > 2)", hole("x", np.nan), {}, "'x' is missing .* in row 4"),
    ("y ~ x", hole("x", np.inf), {}, "'x' is inf in row 4"),
    ("y ~ a", hole("a"), {}, "'a' is missing .* in row 4"),
    ("y ~ flag", hole("flag").convert_dtypes(), {}, "'flag' is missing .* in row 4"),
    ("y ~ g", pl.DataFrame(hole("g").to_dict("list")), {}, "'g' is missing .* in row 4"),
    ("y ~ x", hole("y"), {}, "'y' is missing .* in row 4"),
    ("y ~ x", hole("w"), {"weights": "w"}, "'w' is missing .* in row 4"),
    ("y ~ x", hole("a"), {"method": "gee", "clusters": "a"}, "'a' is missing .* in row 4"),
    ("y ~ x", hole("x", "n/a"), {}, "'x' holds float and str"),
    ("y ~ x", DATA.astype({"x": str}), {}, "x is text with .* different values"),
    ("y ~ x", DATA.assign(x=pd.Timestamp(0)), {}, "x holds values of the kind datetime"),
    ("y ~ log(z)", DATA, {}, r"log\(z\) is missing \(or NaN\) in row"),
    ("y ~ b", DATA[DATA.b == "u"], {}, "b has only the level 'u'"),
    ("y ~ C(a, levels=['low', 'mid'])", DATA, {}, "is 'top' in row"),
    ("y ~ C(a, Treatment('none'))", DATA, {}, "none"),
    ("y ~ xx", DATA, {}, "Unknown column 'xx'. Did you mean 'x'"),
    ("y ~ log(type)", DATA, {}, "Unknown column 'type'"),
    ("y ~ . - flags", DATA, {}, "Unknown column 'flags'"),
    ("y ~ x", DATA, {"weights": "ww"}, "Unknown column 'ww'"),
    ("y ~ x", DATA, {"weights": DATA.w[::-1]}, "index of weights differs"),
    ("y ~ x", DATA, {"offset": DATA.z[::-1]}, "index of offset differs"),
    ("y ~ x", DATA, {"method": "gee", "clusters": DATA.g[::-1]}, "index of clusters differs"),
    ("y ~ x", {"y": DATA.y, "x": DATA.x[::-1]}, {}, "index of x differs"),
    ("y ~ x", {"y": [1, 2, 3], "x": [1, 2]}, {}, "x has 2 rows, but the data have 3"),
    ("y ~ x", DATA[["y", "x", "x"]], {}, "2 columns named 'x'"),
    ("y ~ x", DATA[:0], {}, "no rows"),
    ("y ~ x", X, {}, "not as ndarray"),
    ("y ~ x", pl.DataFrame(R["data"]).lazy(), {}, "is a LazyFrame"),
    ("y ~ x", DATA, {"intercept": False}, 'unless it says "- 1"'),
    ("y ~ I(DATA.x)", DATA, {}, "DATA is a data frame"),
    ("y ~ I(x.mean())", DATA, {}, "has no rows"),
    ("a ~ x", DATA, {}, "has 3 levels"),
    ("ill ~ x", DATA, {}, "needs the binomial family"),
    ("y ~ x + y", DATA, {}, "on the right side"),
    ("y ~ x + (1 | g)", DATA, {}, "no random effects"),
    ("y ~ x - offset(t)", DATA, {}, "a term of its own"),
    ("y ~ x * offset(t)", DATA, {}, "a term of its own"),
    ("y ~ x + offset(a)", DATA, {}, "one column of numbers"),
    ("y ~ ns(x, 3)", DATA, {}, "natural spline"),
    ("y ~ x + (z - 1)", DATA, {}, 'Put "- 1" or "\\+ 0" outside'),
    ("y ~ (0 + a) * x", DATA, {}, "A number is in parentheses"),
    ("y ~ I(x > 4 & flag)", DATA, {}, "each comparison in parentheses"),
    ("flag | x > 4 ~ z", DATA, {}, r"apply & or \| before"),
    ("y ~ I(!flag)", DATA, {}, "write ~ for !"),
    ("y ~ I(x.sort_values())", DATA, {}, r"index of I\(x.sort_values\(\)\) differs"),
    ("y ~ I(x.groupby(a).rolling(2, 1).mean())", DATA, {}, "index of I.* differs"),
    ("y ~ C(a.sort_values())", pl.DataFrame(R["data"]), {}, "index of C.* differs"),
    ("y ~ 0", DATA, {}, "no coefficient"),
    ("y ~ x +", DATA, {}, "Cannot read"),
    ("y ~ log(x", DATA, {}, "Cannot read"),
    ("y ~ 2 * x", DATA, {}, "Cannot read"),
    ("y z ~ x", DATA, {}, "Cannot read"),
    ("~ x", DATA, {}, "response ~ terms"),
    ("y ~ x ~ z", DATA, {}, "response ~ terms"),
    (DATA, "y ~ x", {}, "formula must be text"),
]


@pytest.mark.parametrize(
    ("formula", "data", "config", "message"), REFUSALS, ids=[row[-1] for row in REFUSALS]
)
def test_refusals(formula, data, config, message):
    with pytest.raises(InputError, match=message):
        linear(formula, data, **config)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"a": "other"}, r"a is 'other' in row 0, .* \['low', 'mid', 'top'\]"),
        ({"g": 3}, r"C\(g\) is 3 in row 0"),
        ({"a": 1.5}, "a is 1.5 in row 0"),
        ({"a": None}, "'a' is missing"),
        ({"x": "7"}, r"Cannot evaluate center\(x\)"),
    ],
    ids=str,
)
def test_unusable_new_data(change, message):
    with pytest.raises(InputError, match=message):
        RICH.predict(NEW.assign(**change))


def test_a_spline_warns_beyond_its_range_unless_told_what_to_do():
    with pytest.warns(UserWarning, match="extrapolates beyond"):
        linear("y ~ bs(x, df=4)").predict({"x": 99})
    clipped = linear("y ~ bs(x, df=4, extrapolation='clip')")
    assert_allclose(clipped.predict({"x": 99}), clipped.mu[DATA.x.argmax()])


def test_a_number_must_stay_a_number():
    with pytest.raises(InputError, match="x was numbers in the fit"):
        linear("y ~ x").predict({"x": ["7"]})
