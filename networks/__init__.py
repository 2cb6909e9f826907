"""Estimators and the hierarchy: arrays in, arrays out."""
