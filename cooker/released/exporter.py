from cooker.convert.exporting import *
from cooker.sdk.exporter import *
