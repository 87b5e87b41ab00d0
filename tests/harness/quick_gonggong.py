"""`gonggong` with a low work factor for passwords. At the real one, making its people is nearly half of a test."""

import runpy

from django.contrib.auth.hashers import Argon2PasswordHasher

Argon2PasswordHasher.memory_cost, Argon2PasswordHasher.parallelism = 1024, 1
runpy.run_module("gonggong", run_name="__main__", alter_sys=True)
