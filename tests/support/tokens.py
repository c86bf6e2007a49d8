"""Tokens for one world, signed without the server's code, and changing a running server's."""

import hmac
import signal
import time

from support import load


def sign(secret, claims):
    return f"{claims}.{hmac.digest(secret.encode(), claims.encode(), 'sha256').hex()}"


def for_world(secret, world, access="write", seconds=3600):
    return sign(secret, f"collide1.{access}.{int(time.time()) + seconds}.{world}")


def expiry(token):
    return int(token.split(".")[2])


def wait_for_expiry(token):
    # The kernel's count of whole seconds may lag behind the finer clock.
    time.sleep(max(0, expiry(token) + 0.05 - time.time()))


def reload(server):
    """Sends SIGHUP, and returns the line that the server logs once it has acted on it."""

    def outcomes():
        endings = "tokens reloaded", "old tokens kept", "no token files"
        return [line for line in server.log().splitlines() if any(x in line for x in endings)]

    before = len(outcomes())
    server.process.send_signal(signal.SIGHUP)
    load.wait_until(lambda: len(outcomes()) > before)
    return outcomes()[-1]
