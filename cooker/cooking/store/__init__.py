"""What is kept: results in the caches, and bundles in the output folder."""
