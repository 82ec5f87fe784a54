"""A model's answer for a whole dataset, whichever model it is. It needs only numpy."""

from annotator_gui.predictions.best import TOP
from annotator_gui.predictions.matrix import ScoreMatrix
from annotator_gui.predictions.predictions import Patch, Predictions

__all__ = ["TOP", "Patch", "Predictions", "ScoreMatrix"]
