from cooker.model.stages import *
