"""Computes constants in their own types, by Direct3D's rules. A NaN or an undefined result is left to run time."""
