import hmac

from fastapi import Response

from playforms.api.access import Anyone
from playforms.api.routers import api_router
from playforms.errors import NotFound, Unauthorized

router = api_router(tags=["Status"])


@router.get("/metrics")
def metrics(visit: Anyone) -> Response:
    """For Prometheus, with `METRICS_TOKEN` as the bearer token. Without that setting: 404."""
    if not (token := visit.instance.settings.metrics_token.get_secret_value()):
        raise NotFound("Metrics are off", "Set METRICS_TOKEN to turn them on")
    sent = visit.request.headers.get("authorization", "")
    if not hmac.compare_digest(sent.encode(), f"Bearer {token}".encode()):
        raise Unauthorized("Unauthorized", "Send METRICS_TOKEN as the bearer token")
    from playforms.status.metrics import exposition

    return Response(exposition(visit.instance), media_type="text/plain; version=0.0.4")
