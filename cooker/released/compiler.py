from cooker.model.compiler import *
