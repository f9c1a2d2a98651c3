from cooker.model.options import *
