"""The former name of `WidgetFallback`."""

from minigraph.pictures.views.fallback import WidgetFallback

StandIn = WidgetFallback
