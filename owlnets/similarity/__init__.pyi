from .combiners import COMBINERS as COMBINERS
from .measures import MEASURES as MEASURES
from .similarity import Similarity as Similarity
from .similarity import enrich as enrich
