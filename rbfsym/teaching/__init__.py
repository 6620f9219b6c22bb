"""Figures, sliders and exercises."""
