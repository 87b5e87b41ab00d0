from gonggong.doors.api import incoming, outgoing, reference

urlpatterns = [url for module in (incoming, outgoing, reference) for url in module.urlpatterns]
