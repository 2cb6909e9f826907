"""Statistics of raters, for the stages that clean, adjust and normalize."""
