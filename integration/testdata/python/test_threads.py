"""A test that crashes while other threads wait in each kind of frame. pytest and unittest can both run it."""
import _thread
import asyncio
import ctypes
import threading
import unittest

arrived, never = _thread.allocate_lock(), _thread.allocate_lock()
arrived.acquire()
never.acquire()


def park():
    # On one line, so that the thread's frames are the same wherever it is caught.
    arrived.release(); never.acquire()


def größe(item):
    解析(item)


def 解析(item):
    𐐀(item)


def 𐐀(item):
    park()


def in_callback():
    sorted([1], key=größe)


def rows():
    yield 1
    yield from (park() for _ in "x")


def in_generator():
    for _ in rows():
        pass


def catcher():
    try:
        yield
    except ValueError:
        park()


def delegator():
    yield from catcher()


def in_throw():
    generator = delegator()
    next(generator)
    generator.throw(ValueError())


async def fetch():
    await asyncio.sleep(0)
    park()


async def serve():
    await fetch()


def in_coroutine():
    asyncio.run(serve())


class Order:
    def __init__(self):
        self.total

    @property
    def total(self):
        return [
            park()
            for _ in "x"
        ]


class Name(str):
    pass


def in_made_code():
    far = "def far():" + "\n" * 5000 + " park()\nfar()"
    code = compile(far, "<made>", "exec")
    exec(code.replace(co_filename=Name("<rénamed>")), {"park": park})


class Shop(unittest.TestCase):
    def test_crash(self):
        for target in in_callback, in_generator, in_throw, in_coroutine, Order, in_made_code:
            threading.Thread(target=target, daemon=True).start()
            arrived.acquire()
        self.read(8)

    def read(self, address):
        ctypes.string_at(address)
