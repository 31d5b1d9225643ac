"""Models and runs, scored side by side on a frozen test set or a reviewed run."""
