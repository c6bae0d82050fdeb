import pytest

from tests.harness.forms import Desk
from tests.harness.instances import open_instance


@pytest.fixture
def desk(tmp_path):
    with open_instance(tmp_path) as instance:
        yield Desk(instance)
        instance.forms.stop()
