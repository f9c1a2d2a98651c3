"""What happens to each permutation. Start at permutations.py."""
