"""Reads what the Vulkan Profiles files of target devices promise, and checks what a pipeline needs of them."""
