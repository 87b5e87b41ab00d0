from gonggong.bridges.api import connections, deliveries, links, routes, webhook

urlpatterns = [url for module in (connections, deliveries, links, routes, webhook) for url in module.urlpatterns]
