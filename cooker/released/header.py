from cooker.model.header import *
