"""Has the kernel signal a process from inside the call that changes a folder, so that no load makes the signal late."""

import ctypes
import fcntl
import os

MODIFY, CLOSE_WRITE, MOVED_TO, CREATE, DELETE, DELETE_SELF = 0x2, 0x8, 0x80, 0x100, 0x200, 0x400
ANY_CHANGE = MODIFY | MOVED_TO | CREATE | DELETE
LIBC = ctypes.CDLL(None, use_errno=True)


class Tripwire:
    """An inotify descriptor, whose signal of input is sent to its owner and may be any signal."""

    def __init__(self, path, events, signal):
        self.path, self.events, self.descriptor = path, events, LIBC.inotify_init1(os.O_CLOEXEC)
        fcntl.fcntl(self.descriptor, fcntl.F_SETSIG, signal)
        fcntl.fcntl(self.descriptor, fcntl.F_SETFL, os.O_ASYNC | os.O_NONBLOCK)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        os.close(self.descriptor)

    def aim(self, pid):
        """The watch comes last, so that no event is queued while there is no one to signal."""
        fcntl.fcntl(self.descriptor, fcntl.F_SETOWN, pid)
        if LIBC.inotify_add_watch(self.descriptor, bytes(self.path), self.events) < 0:
            raise OSError(ctypes.get_errno(), f"cannot watch {self.path}")

    def reset(self):
        """An event that repeats an unread one would send no signal."""
        os.read(self.descriptor, 1 << 16)
