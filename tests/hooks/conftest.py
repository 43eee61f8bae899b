import pytest

from tests.support.checks import hook_errors


@pytest.fixture(autouse=True)
def no_hook_failed_silently(machine, request):
    """Hooks hide their errors, so a test that expects none must look."""
    yield
    if request.module.__name__.rpartition(".")[2] != "test_never_hurts":
        assert hook_errors(machine) == []
