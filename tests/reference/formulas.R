# Stores glm's fits of formulas on simulated data, with the data, new rows and predictions for
# them. Run from the repository's root:
#
#     Rscript tests/reference/formulas.R

library(splines)
set.seed(1)
simulate <- function(n, low, high) {
  data.frame(
    x = round(runif(n, low, high), 2), z = round(rnorm(n), 2), t = round(runif(n, 1, 5), 1),
    a = sample(c("low", "mid", "top"), n, TRUE), b = sample(c("u", "v"), n, TRUE),
    g = sample(c(2, 5, 10), n, TRUE), flag = runif(n) < 0.5, w = sample(1:3, n, TRUE)
  )
}
n <- 80
data <- simulate(n, 1, 9)
new <- simulate(6, 2, 8)
eta <- with(data, 0.15 * x + 0.3 * z - 0.4 * (a == "mid") - 0.5)
data$y <- round(rgamma(n, 5, 5 / exp(eta)), 3)
data$count <- rpois(n, data$t * exp(eta))
data$s <- rbinom(n, 3 * data$w, plogis(eta))
data$f <- 3 * data$w - data$s
data$ill <- ifelse(runif(n) < plogis(eta), "yes", "no")

# `same` says that the columns are R's, and not only their span. `python` is given if the formula
# must be spelt otherwise.
record <- function(formula, family, same = TRUE, python = formula, weights = NULL, columns = NULL) {
  frame <- if (is.null(columns)) data else data[columns]
  frame$ill <- if (!is.null(frame$ill)) factor(frame$ill)
  epsilon <- if (same) 1e-14 else 1e-8 # which also sets the tolerance for the rank
  fit <- do.call(glm, list(as.formula(formula), family, frame,
    weights = if (!is.null(weights)) data[[weights]], control = glm.control(epsilon, 200)
  ))
  list(
    formula = python, family = tolower(family$family), link = family$link, weights = weights,
    columns = columns, beta = if (same) I(unname(coef(fit))),
    se = if (same) I(unname(sqrt(diag(vcov(fit))))), deviance = deviance(fit),
    null_deviance = fit$null.deviance, rank = fit$rank,
    new = unname(suppressWarnings(predict(fit, new, type = "response")))
  )
}
fits <- list(
  record("y ~ a*b + factor(g) + log(x) + bs(z, df=4)", gaussian(),
    python = "y ~ a*b + C(g) + np.log(x) + bs(z, df=4)"
  ),
  record("y ~ a + x - 1", Gamma("log")),
  record("y ~ 0 + x:a", gaussian()),
  record("y ~ 1", Gamma("inverse"), weights = "w"),
  record("y ~ flag:x", gaussian()),
  record("y ~ flag + I(z > 0) - 1", gaussian()),
  record("y ~ I(flag + (z > 0)) + I(-flag) + I(!flag):x", gaussian(),
    python = "y ~ I(flag + (z > 0)) + I(-flag) + I(~flag):x"
  ),
  record("y ~ a/x", gaussian()),
  record("y ~ b + x %in% b", gaussian()),
  record("y ~ (x + z + b)^2 - x:z", gaussian()),
  record("y ~ a:b", gaussian(), same = FALSE),
  record("y ~ a*b*x", gaussian(), same = FALSE),
  record("log(y) ~ poly(x, 3) + scale(z)", gaussian(), weights = "w"),
  record("y - x ~ I(x^(1/2)) + I(z^2 + 1) + log(t, 2)", gaussian()),
  record("y ~ poly(x, 2, raw=TRUE) + as.factor(g)", gaussian()),
  record("y ~ bs(x, knots=c(3, 6), degree=2)", gaussian()),
  record("y ~ ns(x, knots=c(3, 6))", gaussian(), same = FALSE,
    python = "y ~ cr(x, knots=[3, 6], constraints='center')"
  ),
  record("y ~ relevel(factor(a), 'mid')", gaussian(), python = "y ~ C(a, Treatment('mid'))"),
  record("y ~ C(factor(a), contr.sum)", gaussian(), python = "y ~ C(a, contr.sum)"),
  record("y ~ factor(a, levels=c('top', 'none', 'low', 'mid'))", gaussian()),
  record("y ~ . - z", gaussian(), columns = c("x", "y", "z", "a", "flag")),
  record("count ~ a + x + offset(log(t))", poisson()),
  record("count ~ offset(log(t)) + z + offset(0.1 * x)", poisson()),
  record("cbind(s, f) ~ x + a", binomial()),
  record("cbind(s, 3 * w - s) ~ .", binomial("probit"), columns = c("s", "w", "x", "b")),
  record("s / (s + f) ~ x", quasibinomial("cloglog"), weights = "w"),
  record("ill ~ x + b", binomial()),
  record("ill == 'no' ~ x", binomial()),
  record("flag ~ z", binomial())
)
jsonlite::write_json(list(R = as.character(getRversion()), data = data, new = new, fits = fits),
  "tests/reference/formulas.json",
  dataframe = "columns", digits = 12, auto_unbox = TRUE, null = "null"
)
