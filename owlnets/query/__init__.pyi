from .explanation import Explanation as Explanation
from .explanation import explain as explain
from .explanation import read_query as read_query
