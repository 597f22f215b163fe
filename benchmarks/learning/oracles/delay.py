"""A persistent oracle that passes each query on to another, and waits before it answers.

Usage: delay.py MILLISECONDS COMMAND...
"""

import subprocess
import sys
import time


def main() -> None:
    with subprocess.Popen(sys.argv[2:], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as oracle:
        assert oracle.stdin and oracle.stdout
        while length := sys.stdin.buffer.readline():
            oracle.stdin.write(length + sys.stdin.buffer.read(int(length)))
            oracle.stdin.flush()
            answer = oracle.stdout.readline()
            time.sleep(int(sys.argv[1]) / 1000)
            sys.stdout.buffer.write(answer)
            sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
