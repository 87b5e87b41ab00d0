from gonggong.chat.api import arrival, attachments, bots, groups, messages, search

urlpatterns = [route for views in (messages, groups, bots, attachments, search, arrival) for route in views.urlpatterns]
