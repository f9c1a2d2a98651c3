"""What a folder holds. It loads nothing slow, so that a receipt can be checked at once."""

import os

Listing = dict[str, tuple[str, str]]
"""By name, in order: "file", "folder" or "other", and where it leads if it is a link."""


def list_folder(folder: str) -> Listing:
    """Raises OSError."""
    with os.scandir(folder) as entries:
        found = {each.name: (_kind(each), os.path.realpath(each) if each.is_symlink() else "") for each in entries}
    return dict(sorted(found.items()))


def try_to_list(folder: str) -> Listing | None:
    """None for what is no folder, and for one that may be entered but not listed."""
    try:
        return list_folder(folder)
    except OSError:
        return None


def list_once(listings: dict[str, Listing | None], folder: str) -> Listing:
    """`listings` keeps what `try_to_list` gave the first time."""
    if folder not in listings:
        listings[folder] = try_to_list(folder)
    return listings[folder] or {}


def _kind(entry: "os.DirEntry[str]") -> str:
    try:
        return "file" if entry.is_file() else "folder" if entry.is_dir() else "other"
    except OSError:  # such as a circle of links
        return "other"
