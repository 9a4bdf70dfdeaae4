# Writes interpretation.json. Run `Rscript interpretation.R` in this directory.
library(MASS)
library(jsonlite)

describe_lda <- function(X, y) {
  y <- factor(y)
  residuals <- resid(lm(X ~ y))
  correlations <- cancor(X, model.matrix(~y)[, -1])$cor
  test_last_term <- function(model) unlist(anova(model)["y", c("F value", "Pr(>F)")])
  columns <- seq_len(ncol(X))
  # Wilks' test of the later discriminants: the canonical variates, with the earlier ones removed.
  scores <- X %*% lda(X, y)$scaling
  compute_lambda <- function(j) {
    later <- scores[, j:ncol(scores), drop = FALSE]
    det(crossprod(resid(lm(later ~ y)))) / det(crossprod(scale(later, scale = FALSE)))
  }
  predicted <- lda(X, y, CV = TRUE)$class
  list(
    structure = cor(residuals, residuals %*% lda(X, y)$scaling),
    canonical_correlations = correlations,
    sequential_lambda = sapply(seq_along(correlations), compute_lambda),
    alone = t(sapply(columns, function(j) test_last_term(lm(X[, j] ~ y)))),
    to_remove = t(sapply(columns, function(j) test_last_term(lm(X[, j] ~ X[, -j] + y)))),
    recall = as.vector(tapply(predicted == y, y, mean)),
    error_interval = as.vector(binom.test(sum(predicted != y), length(y))$conf.int)
  )
}

data <- fromJSON("r.json")[c("iris", "wine")]
set.seed(1)
y <- rep(1:5, c(9, 14, 6, 20, 11))
X <- round(matrix(rnorm(360), 60) %*% matrix(runif(36), 6) + matrix(rnorm(30, sd = 0.3), 5)[y, ], 3)
results <- lapply(data, function(set) describe_lda(set$X, set$y))
results$five_classes <- c(list(X = X, y = y), describe_lda(X, y))
write_json(results, "interpretation.json", digits = NA)
