from .annotations import Annotations as Annotations
from .combiners import COMBINERS as COMBINERS
from .hierarchy import Hierarchy as Hierarchy
from .measures import MEASURES as MEASURES
from .similarity import Similarity as Similarity
from .similarity import enrich as enrich
