import os

# Where a slow mirror has this set to "for ever", the hub's client overflows: epoll waits 24 days at most.
# The client reads it once, as it is imported.
_LONGEST_WAIT_S = 24 * 3600
if (_wait_s := os.environ.get("HF_HUB_ETAG_TIMEOUT", "")).isdecimal():
    os.environ["HF_HUB_ETAG_TIMEOUT"] = str(min(int(_wait_s), _LONGEST_WAIT_S))
