from tests.annotation.fixtures import video  # noqa: F401
