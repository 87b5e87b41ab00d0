from gonggong.system.api import audit, parameters

urlpatterns = [*parameters.urlpatterns, *audit.urlpatterns]
