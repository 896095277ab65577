from .by_query import abstract as abstract
from .representation import owl_graph as owl_graph
