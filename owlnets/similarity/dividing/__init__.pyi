from .division import Division as Division
from .ranker import multi_dividing_auc as multi_dividing_auc
from .solver import ConvergenceError as ConvergenceError
from .svm import MultiDividingSVM as MultiDividingSVM
