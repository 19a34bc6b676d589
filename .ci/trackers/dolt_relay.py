"""Lets bd use MariaDB as its Dolt server, by turning Dolt's version-control calls into no-ops.

Usage: dolt_relay.py SOCKET. Listens on a free loopback port, which it prints.
"""

import asyncio
import contextlib
import sys

VERSIONING = (b"CALL DOLT_ADD(", b"CALL DOLT_COMMIT(")


def without_versioning(payload: bytes) -> bytes:
    """Rewrites a command, whose first byte is its type, keeping its length and its parameters."""
    for call in VERSIONING:
        if payload.startswith(call, 1):
            return payload.replace(call, b"DO CONCAT(".rjust(len(call)), 1)
    return payload


async def forward(source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
    """Copies MySQL packets: three bytes of length, one of sequence, then the payload."""
    with contextlib.closing(sink), contextlib.suppress(EOFError, ConnectionError):
        while True:
            header = await source.readexactly(4)
            payload = await source.readexactly(int.from_bytes(header[:3], "little"))
            sink.write(header + (payload if header[3] else without_versioning(payload)))
            await sink.drain()


async def serve(socket_path: str) -> None:
    async def relay(from_bd: asyncio.StreamReader, to_bd: asyncio.StreamWriter) -> None:
        from_sql, to_sql = await asyncio.open_unix_connection(socket_path)
        await asyncio.gather(forward(from_bd, to_sql), forward(from_sql, to_bd))

    server = await asyncio.start_server(relay, "127.0.0.1", 0)
    print(server.sockets[0].getsockname()[1], flush=True)
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(serve(sys.argv[1]))
