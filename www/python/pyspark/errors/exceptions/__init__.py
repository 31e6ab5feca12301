"""Where PySpark defines its exceptions, and so where some code imports them from."""
