"""IM platforms as further surfaces of a group. An adapter translates, this package carries, and the intake decides."""
