from .accuracy import Accuracy as Accuracy
from .evaluation import evaluate as evaluate
from .methods import predictors as predictors
from .model import Model as Model
from .predicting import fit as fit
from .predicting import predict as predict
from .predictor import Predictor as Predictor
