"""The connections between a browser, its server and its kernel."""

from typing import Any

import zmq
from jupyter_server.services.kernels.connection.channels import ZMQChannelsWebsocketConnection

TRANSPORT_ENCRYPTION = "auto" if zmq.has("curve") else "disabled"


class NoDelayConnection(ZMQChannelsWebsocketConnection):
    """Sets TCP_NODELAY, without which a slider waits 40 ms for the kernel's idle message."""

    def connect(self) -> Any:
        self.websocket_handler.set_nodelay(True)
        return super().connect()
