"""Target devices: what their Vulkan Profiles files promise, and what a pipeline needs of them."""
