"""Distillation and the recipe search, which find more accurate patterns than a published profile does."""
