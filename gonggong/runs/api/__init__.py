from gonggong.runs.api import asks, changes, machines, runs

urlpatterns = [route for views in (runs, asks, changes, machines) for route in views.urlpatterns]
