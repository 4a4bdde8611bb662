"""Results to take away: the lab report and the animation."""
