from cooker.convert.importing import *
from cooker.sdk.importer import *
