"""Link prediction: the predictors, the links that they propose, and how well they do."""

from owlnets.prediction.evaluation import evaluate
from owlnets.prediction.predicting import predict
from owlnets.prediction.scoring import predictors

__all__ = ["evaluate", "predict", "predictors"]
