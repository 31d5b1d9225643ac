"""The real settings, on a throwaway data folder."""

import atexit
import os
import shutil
import tempfile

os.environ["GRANREVIEW_DATA"] = tempfile.mkdtemp(prefix="granreview-test-")
atexit.register(shutil.rmtree, os.environ["GRANREVIEW_DATA"], ignore_errors=True)

from granreview.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]  # The real one is slow on purpose.
