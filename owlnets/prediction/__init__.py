"""Link prediction: the predictors, the links that they propose, and how well they do."""

from owlnets.prediction.evaluation import evaluate
from owlnets.prediction.methods import predictors
from owlnets.prediction.predicting import predict

__all__ = ["evaluate", "predict", "predictors"]
