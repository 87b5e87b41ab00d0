from gonggong.chat.api import arrival, bots, groups, messages

urlpatterns = [*arrival.urlpatterns, *bots.urlpatterns, *groups.urlpatterns, *messages.urlpatterns]
