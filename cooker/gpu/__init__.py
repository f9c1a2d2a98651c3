"""Asks a Vulkan driver what it makes of a pipeline. Only workers load a driver, since a driver may crash."""
