"""From classification tables to values and intervals: covariance, validation, volumes and comparisons."""
