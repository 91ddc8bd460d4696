"""The process that an agent starts as an MCP server on stdio. It passes bytes to and from the server in the lab.

Arguments: the server's port, and the conversation's name. It ends when either side does.
"""

import os
import select
import socket
import sys

if __name__ == "__main__":
    with socket.create_connection(("127.0.0.1", int(sys.argv[1]))) as server:
        server.sendall(os.fsencode(sys.argv[2]) + b"\n")
        while True:
            source = select.select([0, server.fileno()], [], [])[0][0]
            data = os.read(source, 2**16)
            if not data:
                break
            if source == 0:
                server.sendall(data)
            else:
                sys.stdout.buffer.write(data)
                sys.stdout.buffer.flush()
