# Prints, as JSON, what pROC, cutpointr and glm find in the study whose CSV file is the argument.
suppressMessages({ library(cutpointr); library(pROC); library(jsonlite) })  # both define roc and auc
study <- read.csv(commandArgs(trailingOnly = TRUE))

curve <- function(rows, marker) roc(rows$ill, rows[[marker]], levels = 0:1, direction = "<")
best <- function(...) coords(curve(study, "x"), "best", ...)
tested <- function(test) list(statistic = unname(test$statistic), p = test$p.value)
cut <- function(...) {
  found <- function(...) cutpointr(study, x, ill, pos_class = 1, direction = ">=", silent = TRUE, ...)
  list(reported = found(...)$optimal_cutpoint, optima = I(sort(unlist(found(..., break_ties = c)$optimal_cutpoint))))
}
half <- seq_len(nrow(study)) <= nrow(study) / 2
paired <- roc.test(curve(study, "x"), curve(study, "z"))
exact <- glm.control(epsilon = 1e-14, maxit = 100)
level <- glm(ill ~ offset(qlogis(risk)), binomial, study, control = exact)
slope <- glm(ill ~ qlogis(risk), binomial, study, control = exact)

cat(toJSON(auto_unbox = TRUE, digits = NA, list(
  versions = list(R = format(getRversion()), pROC = format(packageVersion("pROC")),
                  cutpointr = format(packageVersion("cutpointr"))),
  pROC = list(
    auc = as.numeric(auc(curve(study, "x"))),
    variance = var(curve(study, "x")),
    interval = as.numeric(ci.auc(curve(study, "x")))[c(1, 3)],
    interval_90 = as.numeric(ci.auc(curve(study, "x"), conf.level = 0.9))[c(1, 3)],
    youden = best(),
    corner = best(best.method = "closest.topleft"),
    weighted = best(best.weights = c(3, 0.2)),
    paired = c(tested(paired), list(interval = as.numeric(paired$conf.int))),
    unpaired = tested(roc.test(curve(study[half, ], "x"), curve(study[!half, ], "x"), paired = FALSE))
  ),
  cutpointr = list(
    youden = cut(metric = youden),
    cost = cut(method = minimize_metric, metric = misclassification_cost, cost_fp = 1, cost_fn = 4),
    normal = cut(method = oc_youden_normal)
  ),
  glm = list(intercept = coef(level)[[1]], slope = coef(slope)[[2]])
)))
