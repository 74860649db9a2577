# Times glm.fit on request. A request is a folder, the link and the tolerance, with tabs between.
# The folder holds raw doubles, `X` by columns, `y` and `w`, and gains `beta`.
cat(as.character(getRversion()), "\n")

read <- function(name) {
  file <- file.path(folder, name)
  readBin(file, "double", file.size(file) / 8)
}

folder <- ""
requests <- file("stdin", "r")
while (length(line <- readLines(requests, 1))) {
  request <- strsplit(line, "\t")[[1]]
  if (request[1] != folder) {
    folder <- request[1]
    y <- read("y")
    w <- read("w")
    X <- matrix(read("X"), length(y))
  }
  family <- if (request[2] == "log") Gamma("log") else binomial(request[2])
  control <- list(epsilon = as.numeric(request[3]))
  began <- Sys.time()
  fit <- suppressWarnings(glm.fit(X, y, w, family = family, control = control))
  seconds <- as.numeric(Sys.time() - began, units = "secs")
  writeBin(fit$coefficients, file.path(folder, "beta"))
  cat(seconds, "\n")
}
