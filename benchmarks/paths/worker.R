# Times glmnet or lars, whichever is named, on request. peers.py describes the exchange.
package <- commandArgs(TRUE)[1]
suppressMessages(library(package, character.only = TRUE))
if (package == "glmnet") glmnet.control(fdev = 0, devmax = 1) # never end a path early
cat(as.character(packageVersion(package)), "\n")

read <- function(name) {
  file <- file.path(folder, name)
  readBin(file, "double", file.size(file) / 8)
}

fit_path <- function(link, variant, tol) {
  if (package == "lars") {
    lars(Z, y, normalize = FALSE, intercept = FALSE, use.Gram = variant == "Gram")
  } else if (link == "logit") {
    glmnet(Z, y, "binomial", lambda = lams, standardize = FALSE, thresh = tol, maxit = 1e8,
           type.logistic = variant)
  } else {
    glmnet(Z, y, lambda = lams, standardize = FALSE, intercept = FALSE, thresh = tol, maxit = 1e8,
           type.gaussian = variant)
  }
}

folder <- ""
requests <- file("stdin", "r")
while (length(line <- readLines(requests, 1))) {
  request <- strsplit(line, "\t")[[1]]
  if (request[1] != folder) {
    folder <- request[1]
    y <- read("y")
    lams <- read("lams")
    Z <- matrix(read("Z"), length(y))
  }
  began <- Sys.time()
  fit <- fit_path(request[2], request[4], as.numeric(request[5]))
  seconds <- as.numeric(Sys.time() - began, units = "secs")
  path <- if (package == "lars") {
    rbind(0, t(coef(fit, s = lams * length(y), mode = "lambda")))
  } else {
    rbind(fit$a0, as.matrix(fit$beta))
  }
  writeBin(as.vector(path), file.path(folder, "path"))
  cat(seconds, "\n")
}
