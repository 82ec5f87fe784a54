"""A seeded random walk over the real window. The seed fixes the draws, but not jobs' timing."""
