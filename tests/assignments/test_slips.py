"""Each slip is made as a student would make it, by a wrong edit to a working solution."""

import pytest

from glmref.assignments.catalogue import PARTS

# Each entry is some words of the hint, then pairs of a right piece of code and a wrong one.
M2 = [
    ("one too few", "model.dg(mu) ** 3", "model.dg(mu) ** 2"),
    ("one too many", "model.dg(mu) ** 3", "model.dg(mu) ** 4"),
]
Q_DOT = [
    *M2,
    ("m'' has a flipped sign", "-model.d2g", "model.d2g"),
    ("residual term r q_dot is dropped", " * q_dot", " * 0"),
    ("residual term r q_dot has a flipped sign", " * q_dot", " * -q_dot"),
    ("term in V'", " - m1**2 * model.dV(mu) / V**2", ""),
    ("lacks a factor m'", "m1**2 * model.dV", "m1 * model.dV"),
    ("V is in the denominator", "m2 / V - ", "m2 / V + "),
    ("lacks the factor w.", " * q_dot", " * q_dot / w"),
]
Q_DOT_PHI = [
    ("lacks the factor 1/phi", " * q_dot", " * q_dot * phi"),
    ("lacks the factor w/phi", " * q_dot", " * q_dot * phi / w"),
]
WEIGHT = [
    ("W has a wrong power of g'", "model.dg(mu) ** 2", "model.dg(mu)"),
    ("g' where m' belongs", "model.dg(mu) ** 2", "model.dg(mu) ** -2"),
    ("canonical", "model.dg(mu) ** 2 * model.V(mu)", "1 / model.V(mu)"),
]
PHI_BELOW = [("1/phi is missing", "phi * ", ""), ("wrong side", "phi * ", "1 / phi * ")]
PHI_AFTER = [("1/phi is missing", " / phi", ""), ("wrong side", " / phi", " * phi")]
INVERSE = [("Invert it", "np.linalg.inv", ""), ("entry by entry", "np.linalg.inv", "1 / ")]
PROXIMAL = [
    ("lacks the step size", "step * lam", "lam"),
    ("flipped sign", "- step * gradient", "+ step * gradient"),
    ("1/n", " / len(y)", ""),
]
PULL = [("negative pull", "np.abs(pull)", "pull"), ("1/n", " / len(y)", "")]
SLIPS = {
    "mean_slope": [("g' itself", "1 / ", ""), ("function of mu", "model.m(eta)", "eta")],
    "mean_curvature": [
        *M2,
        ("sign is flipped", "-model", "model"),
        ("not that of g''", "-model.d2g(mu) / model.dg(mu) ** 3", "1 / model.d2g(mu)"),
        ("function of mu.", "model.m(eta)", "eta"),
    ],
    "working_weight": [
        *WEIGHT,
        *PHI_BELOW,
        ("prior weights", "w / (", "1 / ("),
        ("That is the variance", "w / (", "1 / w * ("),
        ("heavier row", "w / (", "1 / (w * "),
    ],
    "score": [
        *PHI_BELOW,
        ("prior weights", "w / (", "1 / ("),
        ("a total", "(y - mu))", "(y - mu)) / w.sum()"),
        ("sign is flipped", "y - mu", "mu - y"),
        ("canonical", " * model.dg(mu) * model.V(mu)", ""),
        ("wrong power of g'", "* model.dg(mu)", "/ model.dg(mu)"),
        ("needs unit weights", "(q * (y - mu))", "(y - mu)"),
    ],
    "observed_hessian": [
        *Q_DOT,
        *Q_DOT_PHI,
        *PHI_AFTER,
        ("prior weights", "w * ", ""),
        ("a total", "w * ", "w / sum(w) * "),
        ("sign is flipped", "return X.T", "return -X.T"),
        ("W has a wrong power", "m1**2 / V)", "m1 / V)"),
    ],
    "irls": [
        *WEIGHT,
        ("prior weights", "w / (", "1 / ("),
        ("flipped sign", "y - mu", "mu - y"),
        ("offset is missing", " + offset", "", " - offset", ""),
        ("still holds the offset", " - offset", ""),
        ("working response has a wrong power", "(y - mu) * ", "(y - mu) / "),
        ("lacks its factor g'", "(y - mu) * model.dg(mu)", "(y - mu)"),
        ("from the start", "beta = np", "new = np", "yield beta", "yield new"),
        ("not a step", "beta = np", "beta = beta + np"),
        ("weights are squared", "W[:, None]", "W[:, None] ** 2", "W * z", "W**2 * z"),
    ],
    "newton": [
        *Q_DOT,
        ("prior weights", "w * ", ""),
        ("r is y - mu.", "y - mu", "mu - y"),
        ("step has a flipped sign", "solve(-H", "solve(H"),
        ("offset is missing", " + offset", ""),
        ("from the start", "beta = beta", "new = beta", "yield beta", "yield new"),
    ],
    "two_loop": [
        ("wrong way", "= pairs[k]", "= pairs[-1 - k]"),
        ("never applied", "C0 @ v", "v"),
        ("C0 is inverted", "C0 @ v", "np.linalg.solve(C0, v)"),
        ("changed places", "move, fall =", "fall, move ="),
        ("another pair's share", "+= (zeta[k]", "+= (zeta[-1 - k]"),
        ("from the oldest pair", "reversed(range(len(pairs)))", "range(len(pairs))"),
        ("from the newest pair", "in range(len(pairs))", "in reversed(range(len(pairs)))"),
        ("sign is flipped", "return result", "return -result"),
    ],
    "adjusted_score": [
        M2[0],
        ("prior weights", "w * ", ""),
        ("canonical", "(y - mu) * m1 / model.V(mu)", "(y - mu)"),
        ("no adjustment", " + 0.5 * leverage * m2 / m1", ""),
        ("1/2", "0.5 * ", ""),
        ("flipped sign", "u + 0.5", "u - 0.5"),
        ("only for the logit", "m2 / m1", "(1 - 2 * mu)"),
        ("ordinary least squares", "= W * np", "= np", "(W[:, None] * X)", "X"),
        ("add up to p", "= W * np", "= np"),
        ("already in the leverage", "0.5 * ", "0.5 * w * "),
    ],
    "expected_covariance": [*WEIGHT, *PHI_BELOW, *INVERSE, ("prior weights", "w / (", "1 / (")],
    "observed_covariance": [
        *Q_DOT,
        *Q_DOT_PHI,
        *PHI_AFTER,
        *INVERSE,
        ("prior weights", "w * ", ""),
        ("sign is flipped", "-X.T", "X.T"),
    ],
    "sandwich_covariance": [
        (
            "prior weights w are missing",
            "w * ",
            "",
            "= expected_covariance(X, y, w",
            "= expected_covariance(X, y, w**0",
        ),
        ("canonical", " * model.dg(mu) * model.V(mu)", ""),
        ("meat lack their 1/phi", "phi * ", ""),
        ("bread lacks its 1/phi", "phi, model)\n", "1, model)\n"),
        ("bread is the observed", "= expected_", "= observed_"),
        ("HC1", "@ bread", "@ bread * len(y) / (len(y) - X.shape[1])"),
        ("meat once", "w * ", "", "u[:, None] ** 2", "(w * u**2)[:, None]"),
        ("entry by entry", "bread @", "bread *", "@ bread", "* bread"),
        ("own outer product", "(X.T @ (u[:, None] ** 2 * X))", "np.outer(u @ X, u @ X)"),
    ],
    "pearson_dispersion": [
        ("p coefficients", " - X.shape[1]", ""),
        ("weight zero", "np.sum(w > 0)", "len(y)"),
        ("count rows", "np.sum(w > 0)", "w.sum()"),
        ("one too small", "X.shape[1]", "X.shape[1] - 1"),
        ("ignores w altogether", "w * (y", "(y"),
        ("missing from the sum", "w * (y", "(w > 0) * (y"),
        ("weights are squared", "w * (y - mu) ** 2", "(w * (y - mu)) ** 2"),
        ("V(mu)", " / model.V(mu)", ""),
    ],
    "exchangeable_correlation": [
        ("covariance", " / np.mean(e**2)", ""),
        ("added twice", "own @ own) / 2", "own @ own)"),
        ("counted twice", "- 1) / 2", "- 1)"),
        ("Do not centre", "np.mean(e**2)", "np.var(e)"),
        ("with itself", " - own @ own", "", "(len(own) - 1)", "len(own)"),
        ("adjacent", "e[clusters == label]", "np.split(e, np.bincount(clusters).cumsum())[label]"),
    ],
    "gee_step": [
        ("flipped sign", "beta + np", "beta - np"),
        ("adjacent", "J = clusters", "J = np.repeat(np.unique(clusters), np.bincount(clusters))"),
        ("ignored", "rho + (1 - rho) * ", ""),
        ("one cluster", "np.unique(clusters)", "[0]", "clusters == label", "clusters >= 0"),
        ("Add it to beta", "beta + np", "np"),
        ("wrong power of g'", "model.dg(mu) * sd", "sd / model.dg(mu)"),
        ("sign of m'", "model.dg(mu) * sd", "abs(model.dg(mu)) * sd"),
        ("raw residuals", "(y - mu) / sd", "y - mu"),
        ("not inverted", "np.linalg.solve(C, ", "np.dot(C, "),
        ("1 + rho", "(1 - rho) * ", ""),
        ("last label", "np.unique(clusters)", "range(clusters.max())"),
    ],
    "soft_threshold": [
        ("hard", "np.sign(v) * np.maximum(np.abs(v) - level, 0)", "v * (np.abs(v) > level)"),
        ("lose their sign", "np.sign(v) * ", ""),
        ("all become zero", "np.abs(v)", "v"),
        ("overshoot", "np.maximum(np.abs(v) - level, 0)", "(np.abs(v) - level)"),
    ],
    "coordinate_descent": [
        ("residuals from its start", "r -= (new - beta[j]) * X[:, j]", ""),
        ("own share", " + size * beta[j]", ""),
        ("mean square 1", "(size + lam", "(1 + lam"),
        ("1/n", " / n", ""),
        ("ridge term", " + lam * (1 - alpha)", ""),
        ("halved", "(1 - alpha)", "(1 - alpha) / 2"),
        ("from zero", "beta = beta.copy()", "beta = np.zeros(p)"),
        ("each sweep", "yield", "    yield"),
        ("all of lambda", "lam * alpha", "lam"),
        ("changed places", "* alpha", "* (1-alpha)", "(1 - alpha)", "alpha"),
    ],
    "block_threshold": [
        ("not by its square root", "np.sqrt(G.sum())", "G.sum()"),
        ("group's size", " * np.sqrt(G.sum())", ""),
        ("alone", "(1 - cut / length) * v[G]", "np.sign(v[G]) * np.maximum(abs(v[G]) - cut, 0)"),
        ("overshoots", "length > cut", "length > 0"),
        ("must shrink too", "(1 - cut / length) * ", ""),
    ],
    "ista": PROXIMAL,
    "fista": [
        *PROXIMAL,
        (
            "no momentum",
            "kappa, previous = following, beta",
            "kappa = following",
            "- previous",
            "- beta",
        ),
        ("one step early", "= 0, beta", "= 1, beta"),
        ("points ahead", "yield beta", "yield ahead"),
        ("same kappa", "(kappa - 1)", "(following - 1)"),
        ("not at the point ahead", "X @ ahead", "X @ beta"),
    ],
    "firm_threshold": [
        (
            "soft-thresholding",
            "np.where(np.abs(v) > gamma * lam, v, soft / (1 - step / gamma))",
            "soft",
        ),
        ("taken to be 1", "step * lam", "lam", "step / gamma", "1 / gamma"),
        ("penalty is flat", "np.abs(v) > gamma * lam", "False"),
        ("jumps", " / (1 - step / gamma)", ""),
        ("stretch lacks", "step / gamma", "1 / gamma"),
    ],
    "strong_rule": [
        *PULL,
        ("at zero", "(y - X @ beta)", "y"),
        ("to discard", ">=", "<"),
        ("lambda itself", "2 * lam - previous", "lam"),
        ("changed places", "2 * lam - previous", "2 * previous - lam"),
    ],
    "kkt_violations": [
        *PULL,
        ("may be zero too", "~working", "(beta == 0)"),
        ("flagged too", "~working & ", ""),
        ("at zero", "(y - X @ beta)", "y"),
    ],
    "cv_standard_error": [
        ("equally", "w_F / w_F.sum()", "np.ones(len(w_F)) / len(w_F)"),
        ("spread", " / (len(w_F) - 1)", ""),
        ("K - 1", "(len(w_F) - 1)", "len(w_F)"),
        ("variance", "np.sqrt", ""),
    ],
    "one_se_rule": [
        ("lambda_min", " + se[best]", ""),
        ("smallest", ".max()", "[-1]"),
        ("its own", "se[best]", "se"),
        ("exactly on the bar", "<=", "<"),
        (
            "first crossing",
            "return lams[cv <= cv[best] + se[best]].max()",
            "bar = cv[best] + se[best]\n    while best and cv[best - 1] <= bar: best -= 1\n"
            "    return lams[best]",
        ),
        (
            "place in the grid",
            "lams[cv <= cv[best] + se[best]].max()",
            "np.argmax(cv <= cv[best] + se[best])",
        ),
    ],
    "debias": [
        ("flipped sign", "beta[j] +", "beta[j] -"),
        ("canonical", " / (model.dg(mu) * model.V(mu))", ""),
        ("missing phi", "phi * ", ""),
        ("variance", "np.sqrt(phi * e @ (W * e)) / ", "phi * e @ (W * e) / information / "),
        ("under the square root", "np.sqrt(phi * ", "phi * np.sqrt("),
        ("as it is", " - X @ gamma", ""),
        ("both sides", "W * X[:, j]", "W * e"),
        ("correction alone", "beta[j] + ", ""),
    ],
    "averaged_sgd": [
        ("flipped sign", "beta + step", "beta - step"),
        ("not their averages", "yield total / t", "yield beta"),
        ("Keep both", "yield total / t", "yield (beta := total / t)"),
        ("start is counted", "np.zeros(len(beta))", "beta.copy()", "total / t", "total / (t + 1)"),
        ("never falls", " / t**decay", ""),
        ("divided by n", "u * X[i]", "u * X[i] / len(y)"),
        ("at the average", "X[i] @ beta", "X[i] @ (total / (t - 1) if t > 1 else beta)"),
    ],
    "saga": [
        ("flipped sign", "beta - step", "beta + step"),
        ("lacks the step size", "step * lam", "lam"),
        ("starts at zero", "y - model.m(X @ beta)", "np.zeros(n)"),
        ("correction", "(mean + change)", "(mean - change)"),
        ("SAG,", "(mean + change)", "(mean + change / n)"),
        (
            "before the step",
            "mean = mean + change / n",
            "",
            "v = beta",
            "mean += change / n; v = beta",
        ),
        ("never updated", "mean = mean + change / n", ""),
        ("1/n", "change / n", "change"),
        ("never stored", "table[i] = u", ""),
    ],
    "rda": [
        ("flipped sign", "Z = Z -", "Z = Z +"),
        ("FOBOS", "Z = Z -", "Z = -", "start - c", "beta - c", "c * t", "c"),
        ("from the last iterate, and", "start - c", "beta - c"),
        ("from zero", "start - c", "-c"),
        ("factor t", "c * t", "c"),
        ("averaged", "c * Z", "c * Z / t"),
        ("never falls", " / np.sqrt(t)", ""),
    ],
    "renewable": [
        ("one Newton step", "range(100)", "range(1)"),
        ("fitted alone", "J @ (old - beta) + ", "", "solve(J + ", "solve("),
        ("accumulate", "J = J + ", "J = "),
        ("old estimate", "J = J + information(X, beta)", "J = J + information(X, old)"),
    ],
}


@pytest.mark.parametrize("name", PARTS)
def test_each_slip_gets_its_own_hint(name, solution, verdict):
    hints = []
    for words, *edits in SLIPS[name]:
        found = verdict(name, solution(name, *edits))
        assert not found.passed
        assert words in found.hint, (edits, str(found))
        hints.append(found.hint)
    assert sorted(hints) == sorted(slip.hint for slip in PARTS[name].slips)


@pytest.mark.parametrize("name", [name for name, part in PARTS.items() if part.length])
def test_yielding_the_start_is_recognized(name, solution, verdict):
    found = verdict(name, solution(name, '"""\n', '"""\n    yield beta\n'))
    assert "start itself" in found.hint


def test_an_unknown_mistake_gets_no_false_hint(solution, verdict):
    found = verdict("observed_hessian", solution("observed_hessian", "(y - mu)", "(y + mu)"))
    assert not found.passed
    assert found.hint == ""


def test_a_constant_factor_is_named(solution, verdict):
    found = verdict("score", solution("score", "return ", "return 2 * "))
    assert found.hint == "Every entry is 2 times what it should be."
