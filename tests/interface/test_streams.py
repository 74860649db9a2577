"""What `fit_stream` promises for every method that reads a stream."""

import io
import pickle
import tracemalloc
from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import glmref
from glmref.interface import catalogue

STREAMING = {card: method for card, method in catalogue.methods().items() if method.learner}
ONLINE = [card for card, method in STREAMING.items() if method.noisy]

RNG = np.random.default_rng(0)
X = RNG.normal(size=(1200, 3))
OFFSET, W = RNG.normal(size=1200) / 3, RNG.integers(1, 4, 1200)
Y = RNG.poisson(W * np.exp(0.5 + X @ [0.4, -0.3, 0] + OFFSET)) / W
CUTS = st.lists(st.integers(0, 1200), max_size=6).map(sorted)


def batches(cuts=(300, 600, 900)):
    return list(zip(*(np.split(part, cuts) for part in (X, Y, W, OFFSET)), strict=True))


def run(stream, method="sgd", **config):
    model = {"link": "log", "family": "poisson", "intercept": True}
    return glmref.fit_stream(stream, method=method, **model | config)


def test_these_methods_read_a_stream_and_the_rest_say_that_they_cannot():
    online = {"sgd", "implicit-sgd", "adagrad", "fobos", "rda", "truncated-gradient"}
    assert set(STREAMING) == online | {"renewable"}
    for card in ("saga", "newton"):
        with pytest.raises(glmref.InputError, match=r"needs the whole data set.*renewable"):
            run(batches(), card)


@pytest.mark.parametrize("card", STREAMING)
def test_one_pass_comes_near_the_full_fit(card):
    full = glmref.fit(X, Y, "log", family="poisson", intercept=True, weights=W, offset=OFFSET)
    fit = run(iter(batches()), card)
    assert (fit.status, fit.nobs, fit.batches, fit.method) == ("completed", 1200, 4, card)
    np.testing.assert_allclose(fit.beta, full.beta, atol=0.15)
    np.testing.assert_allclose(
        fit.predict(X, offset=OFFSET), np.exp(fit.beta[0] + X @ fit.beta[1:] + OFFSET)
    )
    np.testing.assert_array_equal(fit.trace.beta[-1], fit.beta)
    assert "completed" in repr(fit.summary())


@pytest.mark.parametrize("card", STREAMING)
@settings(max_examples=8, derandomize=True, deadline=None)
@given(CUTS, st.integers(1, 6))
def test_resuming_changes_nothing(card, cuts, pause):
    parts = batches([40, *(max(cut, 40) for cut in cuts)])
    earlier = run(parts[:pause], card)
    before = earlier.beta.copy()
    stored = pickle.loads(pickle.dumps(earlier))
    whole = run(parts, card)
    for config in ({"resume": earlier}, {"resume": earlier}, {"start": stored}):
        later = glmref.fit_stream(parts[pause:], "log", method=card, **config)
        np.testing.assert_array_equal(later.beta, whole.beta)
        assert (later.nobs, later.batches) == (1200, len(parts))
    np.testing.assert_array_equal(earlier.beta, before)


@pytest.mark.parametrize("card", ONLINE)
@settings(max_examples=8, derandomize=True, deadline=None)
@given(CUTS)
def test_an_online_method_does_not_mind_where_the_batches_end(card, cuts):
    np.testing.assert_allclose(
        run(batches(cuts), card).beta, run(batches([]), card).beta, atol=1e-9
    )


@pytest.mark.parametrize("card", STREAMING)
def test_a_reader_may_reuse_its_buffers(card):
    def reusing():
        buffers = [np.empty_like(part) for part in batches(range(30, 1200, 30))[0]]
        for batch in batches(range(30, 1200, 30)):
            for buffer, part in zip(buffers, batch, strict=True):
                buffer[:] = part
            yield tuple(buffers)

    expected = run(batches(range(30, 1200, 30)), card, intercept=False).beta
    np.testing.assert_array_equal(run(reusing(), card, intercept=False).beta, expected)


BAD = [
    ((np.full((2, 3), np.nan), Y[:2], W[:2], OFFSET[:2]), r"X\[0, 0\]"),
    ((X[:2], [1, -1], W[:2], OFFSET[:2]), r"y\[1\]"),
    ((X[:2, :2], Y[:2], W[:2], OFFSET[:2]), "X has 2 columns, but the first batch had 3"),
    ((X[:2], Y[:3], W[:2], OFFSET[:2]), "y has 3 entries"),
    ((X[:2], Y[:2]), "every batch has an offset"),
    (X, r"pass \[\(X, y\)\]"),
    (None, "NoneType"),
]


@pytest.mark.parametrize("card", ["sgd", "renewable"])
@pytest.mark.parametrize(("bad", "message"), BAD)
def test_a_bad_batch_is_numbered_and_nothing_is_lost(card, bad, message):
    stream = iter([*batches()[:2], bad, *batches()[2:]])
    with pytest.raises(glmref.InputError, match=rf"In batch 3 .*{message}") as error:
        run(stream, card)
    assert (error.value.batch, error.value.fit.nobs) == (3, 600)
    resumed = run(stream, card, resume=error.value.fit)
    np.testing.assert_array_equal(resumed.beta, run(batches(), card).beta)


@pytest.mark.parametrize(
    ("failure", "seen"),
    [(OSError("disk"), glmref.InputError), (KeyboardInterrupt(), KeyboardInterrupt)],
)
def test_a_failing_reader_loses_nothing(failure, seen):
    def reader():
        yield from batches()[:2]
        raise failure

    with pytest.raises(seen) as error:
        run(reader())
    np.testing.assert_array_equal(error.value.fit.beta, run(batches()[:2]).beta)


def test_a_matrix_too_large_for_memory_is_refused_with_a_method_that_needs_none():
    with pytest.raises(glmref.InputError, match=r'more memory .*method="sgd"'):
        run([(np.ones((2, 2_000_000)), [1, 2])], "renewable")


@pytest.mark.parametrize("card", STREAMING)
@settings(max_examples=25, derandomize=True, deadline=None)
@given(
    st.integers(0, 1199),
    st.sampled_from([np.nan, np.inf, -np.inf]),
    st.sampled_from([7, 90, 1200]),
    st.sampled_from("CF"),
    st.sampled_from([{}, {"batch_size": 500}, {"penalty": "lasso", "lam": 9}, {"start": [0] * 4}]),
)
def test_an_entry_that_is_not_finite_is_named_wherever_it_falls(
    card, row, bad, size, order, config
):
    spoilt = np.array(X, order=order)
    spoilt[row, 1] = bad
    stream = [(spoilt[k : k + size], Y[k : k + size] > 1) for k in range(0, 1200, size)]
    config = {} if card == "renewable" else config
    with pytest.raises(glmref.InputError, match=rf"X\[{row % size}, 1\]") as error:
        run(stream, card, link="logit", family=None, **config)
    assert error.value.batch == row // size + 1


def test_a_bad_first_batch_has_no_fit():
    with pytest.raises(glmref.InputError, match="In batch 1") as error:
        run([BAD[0][0]])
    assert error.value.fit is None


@pytest.mark.parametrize("card", ["sgd", "renewable"])
def test_chunks_of_a_file_give_the_same_as_arrays_whatever_the_order_of_their_columns(card):
    frame = pd.DataFrame(X, columns=list("abc")).assign(y=Y, w=W, o=OFFSET)
    reader = pd.read_csv(io.StringIO(frame.to_csv(index=False)), chunksize=300)
    chunks = (chunk.iloc[:, ::-1] if k % 2 else chunk for k, chunk in enumerate(reader))
    fit = run(chunks, card, response="y", weights="w", offset="o")
    assert fit.names == ("intercept", "a", "b", "c")
    np.testing.assert_allclose(fit.beta, run(batches(), card).beta, atol=1e-9)
    renamed = [frame[:300], frame[300:].rename(columns={"b": "B"})]
    with pytest.raises(glmref.InputError, match=r"In batch 2 .*column 'B'"):
        run(renamed, card, response="y")


def test_a_word_in_a_late_chunk_is_the_value_that_is_named():
    frame = pd.DataFrame(X, columns=list("abc")).assign(y=Y).astype(object)
    frame.loc[650, "b"] = "oops"
    reader = pd.read_csv(io.StringIO(frame.to_csv(index=False)), chunksize=300)
    with pytest.raises(
        glmref.InputError, match=r"batch 3 .*row 50 \[index 650\], column 'b'\) is 'oops'"
    ) as error:
        run(reader, response="y")
    assert run(reader, resume=error.value.fit).nobs == 900  # response= carries over


def test_two_columns_of_a_frame_may_hold_successes_and_failures():
    frame = pd.DataFrame(X).assign(yes=Y.round(), no=W)
    fit = glmref.fit_stream([frame], "logit", method="sgd", response=["yes", "no"])
    same = glmref.fit_stream([(X, np.column_stack([Y.round(), W]))], "logit", method="sgd")
    np.testing.assert_allclose(fit.beta, same.beta, rtol=1e-9)


@pytest.mark.parametrize("card", ["sgd", "fobos", "rda"])
def test_a_stream_that_the_default_steps_cannot_follow_raises(card):
    order = np.argsort(Y > 1, kind="stable").repeat(10)
    with pytest.raises(glmref.NotConverged, match="Shuffle the rows") as error:
        glmref.fit_stream([(X[order], Y[order] > 1)], "logit", method=card, intercept=True)
    assert error.value.fit.nobs == 12_000


@pytest.mark.parametrize("card", ONLINE)
def test_units_and_origins_matter_little_without_a_penalty(card):
    moved = [(x * [1e-3, 1, 1e4] + [0, 2020, 0], *rest) for x, *rest in batches(range(7, 1200, 70))]
    eta = run(moved, card).predict(np.vstack([x for x, *_ in moved]), offset=OFFSET, scale="link")
    full = glmref.fit(X, Y, "log", family="poisson", intercept=True, weights=W, offset=OFFSET)
    assert np.sqrt(np.mean((eta - full.predict(scale="link")) ** 2)) < 0.15


def test_empty_batches_and_rows_of_weight_zero_do_not_count():
    blank = {"X": np.full((2, 3), np.nan), "y": [0, 0], "weights": [0, 0], "offset": [0, 0]}
    mixed = [np.concatenate(pair) for pair in zip(blank.values(), batches()[0], strict=True)]
    fit = run([([], []), blank, tuple(mixed), *batches()[1:]])
    np.testing.assert_array_equal(fit.beta, run(batches()).beta)
    assert fit.nobs == 1200


def test_a_column_of_ones_is_an_ordinary_column():
    ones = [(np.column_stack([np.ones(len(y)), x]), y) for x, y, _, _ in batches()]
    heavy = partial(run, method="fobos", penalty="lasso", lam=100)
    assert not heavy(ones, intercept=False).beta.any()
    assert heavy(ones).beta[0] == pytest.approx(np.log(Y.mean()), abs=0.2)


def test_the_log_link_implies_poisson_only_while_y_holds_counts():
    with pytest.raises(glmref.InputError, match=r"In batch 2 .*not a count"):
        run([(X, Y.round()), (X, Y)], family=None)


@pytest.mark.parametrize("card", ["sgd", "fobos", "truncated-gradient"])
@pytest.mark.parametrize("link", ["log", "identity", "logit"])
def test_a_step_that_is_too_large_raises_and_suggests_a_remedy(card, link):
    y = Y > 1 if link == "logit" else Y.round()
    calls = partial(glmref.fit_stream, [(X, y)]), partial(glmref.fit, X, y, epochs=2)
    for call in calls:
        with pytest.raises(glmref.NotConverged, match=r"diverged.*smaller step="):
            call(link, method=card, intercept=True, step=1e4)


@pytest.mark.parametrize("card", ["sgd", "renewable"])
def test_memory_does_not_grow_with_the_stream(card):
    def peak(count):
        tracemalloc.start()
        run(
            ((X[:200], Y[:200]) for _ in range(count)),
            card,
            **({"batch_size": 200} if card == "sgd" else {}),
        )
        top = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return top

    peak(1000)  # loads the modules, and fills Python's bounded free lists
    assert peak(1000) < 1.3 * peak(200)


def test_what_needs_the_rows_is_refused():
    fit = run(batches())
    for call in (lambda: fit.mu, fit.predict, fit.residuals, fit.influence, fit.plot):
        with pytest.raises(glmref.GLMError, match="they have gone by"):
            call()
    with pytest.raises(glmref.GLMError, match="renewable"):
        fit.se()
    full = glmref.fit(X, Y, "log", family="poisson", intercept=True)
    streamed = run(batches(), "renewable")
    for call in (lambda: full.anova(streamed), lambda: streamed.conf_int(method="profile")):
        with pytest.raises(glmref.GLMError, match="not valid here"):
            call()


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"stream": []}, "no rows"),
        ({"stream": 3}, "must be an iterable"),
        ({"stream": [pd.DataFrame(X)]}, "response="),
        ({"stream": [pd.DataFrame({"count": Y})], "response": "counts"}, "Did you mean 'count'"),
        (
            {"stream": [pd.DataFrame(X, columns=list("aay"))], "response": "y"},
            "2 columns named 'a'",
        ),
        ({"stream": [{"X": X, "y": Y, "weight": W}]}, "Did you mean 'weights'"),
        ({"stream": zip(X, Y, strict=True)}, "looks like one row"),
        ({"weights": W}, "Put arrays in each batch"),
        ({"standardize": True}, "cannot look ahead"),
        ({"epochs": 2}, "read once"),
        ({"stp": 1}, "Did you mean 'step'"),
        ({"step": -1}, "step is -1"),
        ({"batch_size": 0}, "batch_size is 0"),
        ({"penalty": "lasso"}, "lam="),
        ({"lam": 0.1}, "no penalty"),
        ({"penalty": "adaptive-lasso", "lam": 0.1}, "must be given"),
        ({"method": "renewable", "penalty": "lasso", "lam": 0.1}, "These do: .*fobos"),
        ({"start": [0, 0]}, "start has 2 entries"),
        ({"resume": glmref.fit(X, Y, "identity")}, "result of fit_stream"),
    ],
)
def test_bad_settings_are_named(config, message):
    with pytest.raises(glmref.InputError, match=message):
        run(**{"stream": batches()} | config)


@pytest.mark.parametrize(
    "change",
    [
        {"method": "rda"},
        {"link": "sqrt"},
        {"family": "quasipoisson"},
        {"intercept": False},
        {"lam": 0.2},
        {"penalty": glmref.ElasticNet(0.9)},
        {"penalty": "ridge"},
        {"step": 0.1},
    ],
    ids=str,
)
def test_a_resumed_fit_refuses_other_settings(change):
    config = {"method": "fobos", "penalty": glmref.ElasticNet(0.5), "lam": 0.1}
    earlier = run(batches(), **config)
    assert (
        run(batches(), **config | {"penalty": glmref.ElasticNet(0.5)}, resume=earlier).nobs == 2400
    )
    with pytest.raises(glmref.InputError, match="in the fit being resumed"):
        run(batches(), **config | change, resume=earlier)
