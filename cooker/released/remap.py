from cooker.model.remap import *
