"""Run a command in a network of its own that has only loopback, where the system allows that.

python scripts/on_loopback.py COMMAND...

Beam's job servers, Prism and the direct engine listen on every interface and have no setting against it.
In here nobody else can reach them, no port is taken, and nothing can be downloaded.
"""

import os
import shutil
import subprocess
import sys

_THEN = ["sh", "-c", 'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && exec "$@"', "sh"]


def on_loopback(command: list[str]) -> list[str]:
    unshare = ["unshare", "--net"] if os.geteuid() == 0 else ["unshare", "--net", "--map-root-user"]
    if (
        shutil.which("unshare")
        and not subprocess.run([*unshare, *_THEN, "true"], capture_output=True).returncode
    ):
        return [*unshare, *_THEN, *command]
    print("No private network here: some of Beam's services will listen on every interface.", file=sys.stderr)
    return command


if __name__ == "__main__":
    command = on_loopback(sys.argv[1:])
    os.execvp(command[0], command)
