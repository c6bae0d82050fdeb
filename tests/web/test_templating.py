from concurrent.futures import ThreadPoolExecutor

from playforms.web import templating


def test_a_crowd_shares_one_compilation():
    with ThreadPoolExecutor(8) as threads:
        found = threads.map(lambda _: templating.template("fr", "form/fields.html"), range(8))
        assert len(set(found)) == 1
