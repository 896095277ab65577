from tests.needs import QUERIES
from tests.web.test_views import LINKS, write


def test_a_construct_query_is_explained_built_and_written_back(serve):
    workbench = serve()
    workbench.act("open_example", example="drug-target-pathway")
    query = (QUERIES / "drug-relations.rq").read_text("utf-8")
    assert workbench.act("build", query=query) == {}
    page = workbench.page("query")
    assert "it is a triple of the head" in page
    assert "toggle_node" not in page and "Click a rounded variable" not in page
    assert workbench.act("run_prediction", method="l3", top=3) == {}
    workbench.act("decide", link=workbench.values("predict", LINKS)[0], status="accepted")
    assert "gives back 1 of 1" in write(workbench)["done"]
