from tests.annotation.fixtures import send_files, video  # noqa: F401
