"""Models, the jobs that train them and analyse videos with them, and the stored results."""
