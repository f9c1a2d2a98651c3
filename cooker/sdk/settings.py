"""The error with which a compiler refuses one of a shader's settings."""

from cooker.base.errors import PluginError


class SettingError(PluginError):
    """Says that a compiler refuses a setting. Raise it in `Compiler.check_settings`.

    `key` is the setting's name, such as `shader_model`. The cooker reports the error at the line of the manifest or the
    config that has this key.
    """

    def __init__(self, message: str, key: str = "") -> None:
        super().__init__(message)
        self.key = key
