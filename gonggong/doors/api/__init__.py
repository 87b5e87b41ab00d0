from gonggong.doors.api import incoming, outgoing, reference
from gonggong.doors.control import api as control

urlpatterns = [url for module in (control, incoming, outgoing, reference) for url in module.urlpatterns]
