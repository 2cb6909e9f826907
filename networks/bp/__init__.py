"""One three-layer BP network and its four trainers. Only `regressor` imports scikit-learn."""
