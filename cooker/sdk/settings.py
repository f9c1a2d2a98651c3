"""The error with which a compiler refuses one of a shader's settings."""

from cooker.base.errors import PluginError


class SettingError(PluginError):
    """Raise it in `Compiler.check_settings`. The cooker reports it where the manifest or the config has the key."""

    def __init__(self, message: str, key: str = "") -> None:
        super().__init__(message)
        self.key = key
