"""Usage: bugs.py LIBRARY BUG. Each bug is a function, and LIBRARY is built from native.c."""
import ctypes
import os
import sys
import threading

native = ctypes.CDLL(sys.argv[1])


def weigh(item):
    return native.peek(None)


def rank():
    return sorted([1], key=weigh)


def callback():
    native.relay(ctypes.CFUNCTYPE(ctypes.c_int)(rank))


def all_native():
    native.outer(None)


def comprehension():
    return [ctypes.string_at(8) for _ in "x"]


class Order:
    def __init__(self, count):
        if count == 0:
            ctypes.string_at(8)


def warm_constructor():
    for count in range(300, -1, -1):
        Order(count)


def abort():
    os.abort()


def descend(item):
    list(map(descend, [item]))


def overflow():
    sys.setrecursionlimit(1_000_000)
    # From 3.12 on, the interpreter refuses a recursion before it fills a stack of the usual size.
    threading.stack_size(256 << 10)
    thread = threading.Thread(target=descend, args=[0])
    thread.start()
    thread.join()


class Lease:
    def __del__(self, read=ctypes.string_at):
        read(8)


def finalization():
    global lease
    lease = Lease()


def forked():
    def fork():
        if os.fork() == 0:
            ctypes.string_at(8)
        os.wait()

    thread = threading.Thread(target=fork)
    thread.start()
    thread.join()


def subinterpreter():
    import _testcapi
    _testcapi.run_in_subinterp("import os\ndef nested(): os.abort()\nnested()")


globals()[sys.argv[2]]()
