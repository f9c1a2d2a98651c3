"""What the user asks for: configs, manifests and permutations."""
