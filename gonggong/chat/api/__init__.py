from gonggong.chat.api import admin, arrival, attachments, bots, groups, inbox, messages, search

urlpatterns = [
    route
    for views in (messages, groups, bots, attachments, search, inbox, arrival, admin)
    for route in views.urlpatterns
]
