from django.db import models

from gonggong.system.db import new_id


class Record(models.Model):
    id = models.CharField(primary_key=True, max_length=32, default=new_id, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True


class ParameterValue(models.Model):
    """A parameter that an admin has set."""

    name = models.CharField(primary_key=True, max_length=64)
    value = models.IntegerField()
