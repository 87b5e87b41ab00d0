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


class ParameterOverride(models.Model):
    """A parameter that a group's admin has set for that group."""

    pk = models.CompositePrimaryKey("group", "name")
    group = models.CharField(max_length=32)
    name = models.CharField(max_length=64)
    value = models.IntegerField()


class AuditEntry(Record):
    """Names are copied in, since people and groups are layers above and may be renamed."""

    action = models.CharField(max_length=32, db_index=True)  # worded as `audit_<action>`
    actor = models.CharField(max_length=32, blank=True, db_index=True)  # blank: the system itself
    actor_name = models.TextField(blank=True)
    group = models.CharField(max_length=32, blank=True)
    group_name = models.TextField(blank=True)
    params = models.JSONField(default=dict)


class Lease(models.Model):
    name = models.CharField(primary_key=True, max_length=128)
    holder = models.CharField(max_length=32, blank=True)  # a process
    epoch = models.BigIntegerField(default=0)  # grows each time that it is taken anew
    expires_at = models.DateTimeField()


class Installation(models.Model):
    """Its only row tells which shared folder belongs to this database."""

    id = models.IntegerField(primary_key=True, default=1)
    fingerprint = models.CharField(max_length=64)  # of the secret key
    folder = models.TextField()  # as the first process knew it
