from tests.inference.engine.chains.fixtures import scene  # noqa: F401
