"""Facts about a typed tree. Nothing here changes one."""
