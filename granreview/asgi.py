"""The ASGI table. Django must be set up before this is imported."""

from channels.routing import ProtocolTypeRouter, URLRouter
from channels.sessions import CookieMiddleware
from django.urls import path
from django.utils.module_loading import import_string

from granreview.server.http import HttpHandler

SOCKETS = {
    "ws/projects/<int:project_id>/": "granreview.sockets.EventSocket",
    "ws/runs/<int:run_id>/": "inference.runs.sockets.TrackSocket",
}

sockets = URLRouter([path(route, import_string(consumer).as_asgi()) for route, consumer in SOCKETS.items()])
application = ProtocolTypeRouter({"http": HttpHandler(), "websocket": CookieMiddleware(sockets)})
