"""From a platform's events to the intake: stored first, then each dealt with once."""
