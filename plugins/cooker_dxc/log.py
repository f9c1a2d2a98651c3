"""Describes the form of DXC's messages."""

from cooker.sdk import LogFormat

LOG = LogFormat(
    "DXC", r"^(?:(?P<file>\S*):(?P<line>\d+):\d+: )?(?:fatal )?(?P<severity>error|warning): (?P<message>.*)"
)
