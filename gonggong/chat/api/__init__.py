from gonggong.chat.api import arrival, attachments, bots, groups, inbox, messages, search

urlpatterns = [
    route for views in (messages, groups, bots, attachments, search, inbox, arrival) for route in views.urlpatterns
]
