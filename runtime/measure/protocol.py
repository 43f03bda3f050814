"""Messages between the runner and a worker: one line of JSON each."""

import json
from collections.abc import Iterator, Mapping
from typing import IO, Any

# Whatever an interpreter prints while it starts is not a message.
_MARK = b"\x1especc "


def send(stream: IO[bytes], message: Mapping[str, Any]) -> None:
    stream.write(_MARK + json.dumps(message).encode() + b"\n")
    stream.flush()


def receive(stream: IO[bytes]) -> Iterator[dict[str, Any]]:
    for line in stream:
        _, mark, message = line.partition(_MARK)
        if mark and message.endswith(b"\n"):
            yield json.loads(message)
