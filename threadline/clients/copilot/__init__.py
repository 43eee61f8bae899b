from typing import TYPE_CHECKING

if TYPE_CHECKING:  # the checker holds each part to its protocol
    from threadline.clients import protocol
    from threadline.clients.copilot import client, history, passages, setup

    _PARTS: tuple[protocol.Client, protocol.History, protocol.Setup] = (client, history, setup)
    _PASSAGES: protocol.Passages = passages
