from gonggong.runs.api import asks, changes, runs

urlpatterns = [route for views in (runs, asks, changes) for route in views.urlpatterns]
