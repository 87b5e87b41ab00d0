"""A self-hosted group chat in which coding agents are teammates."""
