__version__ = "0.2.0"  # a build adds the commit
