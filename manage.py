"""Django's own commands, for developers: makemigrations, spectacular, shell."""

import os

from django.core.management import execute_from_command_line

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "gonggong.site.settings")
execute_from_command_line()
