"""C and C++ source made from bundles."""
