"""File events in; passes and hot reloads out."""
