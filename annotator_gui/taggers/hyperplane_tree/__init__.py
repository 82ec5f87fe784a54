"""The discriminative hyperplane tree of Wang, Zhou, Xu and Shi (2009)."""
