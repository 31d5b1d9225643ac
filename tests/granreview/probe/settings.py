from granreview.settings import *  # noqa: F403
from granreview.settings import INSTALLED_APPS

INSTALLED_APPS = [*INSTALLED_APPS, "tests.granreview.probe"]
JOB_MAX_ATTEMPTS = 100
ROOT_URLCONF = "tests.granreview.probe.urls"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
