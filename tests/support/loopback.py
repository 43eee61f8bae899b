"""Run under `unshare --net` as `loopback.py CHANNEL PORT PROGRAM...`.

Listens on the new namespace's loopback, hands that socket to the test over the descriptor CHANNEL, and becomes PROGRAM.
So the test serves from its own process, and PROGRAM can reach nothing else.
"""

import fcntl
import os
import socket
import struct
import sys

SET_INTERFACE_FLAGS, UP = 0x8914, 1

channel, port, *program = sys.argv[1:]
if [name for _, name in socket.if_nameindex()] != ["lo"]:
    sys.exit("the network namespace has more than loopback")
with socket.socket() as listener, socket.socket(fileno=int(channel)) as test:
    fcntl.ioctl(listener, SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", UP))
    listener.bind(("127.0.0.1", int(port)))
    listener.listen()
    socket.send_fds(test, [b"."], [listener.fileno()])
os.execv(program[0], program)
