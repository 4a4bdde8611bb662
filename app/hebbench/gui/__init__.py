"""The window, and the only package that imports Qt."""

from .overrides import guard_every_class

guard_every_class()
